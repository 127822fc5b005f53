"""The floor for Explore: a bare Streamlit page that draws the same 10,000 points."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

seed = st.sidebar.number_input("Seed", 0)
x, y, z = np.random.default_rng(seed).uniform(-1, 1, (10_000, 3)).T
st.plotly_chart(go.Figure(go.Scatter3d(x=x, y=y, z=z, mode="markers", marker={"size": 1.25})))
