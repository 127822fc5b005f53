"""Is this data set fit to factorize?"""
