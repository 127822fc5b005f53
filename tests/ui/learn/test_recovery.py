from visiting import finding, open_page, press, sound

import pmfviz as pv


def test_the_map_is_the_librarys_and_goes_when_its_inputs_change():
    app = press(open_page("learn", step="Recovery map", **{"map:trials": 1}), "Run")
    truth = pv.recovery_map(pv.polytope(app.selectbox(key="map:polytope").value, 2), trials=1)
    assert f"36 trials, {truth.passed.mean():.0%} pass" in finding(app)
    assert f"{truth.recovered.mean():.0%} are recovered" in finding(app)
    sound(app.number_input(key="map:rank").set_value(3).run())
    assert "Press Run" in finding(app)
