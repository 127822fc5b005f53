"""Navigation. Start with `pmfviz` or `streamlit run app.py`."""

import streamlit as st

from pmfviz.ui.chrome import set_up_page

set_up_page()
st.navigation(
    [
        st.Page("pages/explore.py", title="Explore", default=True),
        st.Page("pages/learn.py", title="Learn"),
        st.Page("pages/unmix.py", title="Unmix"),
        st.Page("pages/factorize.py", title="Factorize"),
        st.Page("pages/compare.py", title="Compare"),
        st.Page("pages/check_data.py", title="Check data"),
    ],
    position="top",
).run()
