from streamlit.testing.v1 import AppTest


def page():
    import uuid

    import streamlit as st

    from pmfviz.errors import InputError
    from pmfviz.ui.common.work import finished, work

    number, pressed = st.number_input("Number", value=4), st.button("Run")

    def root(progress):
        if number < 0:
            raise InputError("negative")
        return number**0.5, uuid.uuid4()

    try:
        start = pressed if st.session_state.get("by button") else None
        st.session_state.result = work("root", number, root, "Rooting", start=start)
    except InputError as error:
        st.session_state.result = str(error)
    st.session_state.finished = finished("root", number)


def test_a_result_is_kept_for_its_inputs_alone():
    app = AppTest.from_function(page, default_timeout=60).run()
    state, first = app.session_state, app.session_state.result
    assert first[0] == 2
    assert app.run().session_state.result == state.finished == first
    assert app.number_input[0].set_value(9).run().session_state.result[0] == 3
    assert app.number_input[0].set_value(-1).run().session_state.result == "negative"
    assert app.session_state.finished is None


def test_work_behind_a_button_waits_for_it():
    app = AppTest.from_function(page, default_timeout=60)
    app.session_state["by button"] = True
    assert app.run().session_state.result is None
    first = app.button[0].click().run().session_state.result
    assert first[0] == 2
    assert app.run().session_state.result == first
    assert app.number_input[0].set_value(9).run().session_state.result is None
