"""Streamlit widgets, state and the live chart."""
