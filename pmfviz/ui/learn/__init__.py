"""The lesson, the paper's figures and the recovery map."""
