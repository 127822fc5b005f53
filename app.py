"""Navigation. Start with `pmfviz` or `streamlit run app.py`."""

from pmfviz.ui.common.navigation import navigation

navigation().run()
