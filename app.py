"""Navigation. Start with `pmfviz` or `streamlit run app.py`."""

from pmfviz.ui.navigation import navigation

navigation().run()
