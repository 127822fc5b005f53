import json

import numpy as np
import pandas as pd
import pytest

import pmfviz as pv
from pmfviz.cli import main

SIMPLEX = pv.polytope("simplex", 3)
AMOUNTS = np.vstack([pv.sample(SIMPLEX, 100, "scattered", seed) for seed in (0, 1)])
AMOUNTS *= np.random.default_rng(0).uniform(1, 9, (200, 1))
FRAME = pd.DataFrame(pv.mix(AMOUNTS, 8, nonnegative=True, seed=0).data).add_prefix("band_")
OLD, NEW = FRAME[:100], FRAME[100:]
FIT = ("factorize", "old.csv", "--polytope=simplex", "--rank=3", "--normalize")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(*arguments):
        code = main([*arguments, "--json"])
        return code, json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    OLD.to_csv("old.csv", index=False)
    assert run(*FIT, "-o", "old.npz", "--save-model", "model.json")[0] == 0
    return run


def rebuilt(folder):
    mixing = pd.read_csv(f"{folder}/mixing.csv", index_col="feature")
    return pd.read_csv(f"{folder}/amounts.csv") @ mixing.drop(columns="offset").T + mixing.offset


def test_new_columns_are_matched_by_name_and_rebuilt_in_their_own_order(run):
    shuffled = NEW.iloc[:, [3, 0, 7, 1, 2, 6, 4, 5]]
    shuffled.assign(site=[f"0{row}" for row in range(100)]).to_csv("new.csv", index=False)
    assert run("apply", "model.json", "new.csv", "-o", "new")[0] == 0
    assert [*rebuilt("new")] == [*shuffled]
    np.testing.assert_allclose(rebuilt("new"), shuffled, rtol=1e-4)
    samples = pd.read_csv("new/samples.csv", dtype={"site": str})
    assert samples.site[7] == "07"
    library = pv.load_model("model.json").transform(NEW)
    np.testing.assert_allclose(samples[["s1", "s2", "s3"]], library, atol=1e-9)


def test_a_file_without_names_is_matched_by_place(run):
    np.save("new.npy", NEW)
    assert run("apply", "model.json", "new.npy", "-o", "new")[0] == 0
    assert [*rebuilt("new")] == [*NEW]
    np.testing.assert_allclose(rebuilt("new"), NEW, rtol=1e-4)


@pytest.mark.parametrize("rows", [1, 3, 100])
def test_gaps_are_filled_and_an_empty_feature_is_one(run, rows):
    NEW[:rows].assign(band_2=np.nan).to_csv("new.csv", index=False)
    assert run("apply", "model.json", "new.csv", "-o", "new")[0] == 0
    np.testing.assert_allclose(rebuilt("new"), NEW[:rows], rtol=1e-4)


def test_a_mismatch_is_named_and_nothing_is_written(run, tmp_path):
    NEW.rename(columns={"band_5": "lead"}).to_csv("new.csv", index=False)
    code, record = run("apply", "model.json", "new.csv", "-o", "new")
    assert code == 2
    assert "band_5" in record["error"]
    assert "lead" in record["error"]
    assert not (tmp_path / "new").exists()


def test_rows_that_the_model_does_not_explain_stand_out(run):
    new = NEW.copy()
    new.iloc[4], new.iloc[9] = [9, 0, 0, 0, 0, 0, 0, 0], 0
    new.to_csv("new.csv", index=False)
    assert run("apply", "model.json", "new.csv", "-o", "new.npz")[1]["blank"] == [9]
    with np.load("new.npz") as stored:
        assert np.flatnonzero(stored["misfit"] > 0.01).tolist() == [4]


def test_neither_the_model_nor_an_output_is_overwritten_by_the_other(run, tmp_path):
    model = (tmp_path / "model.json").rename("model.npz").read_bytes()
    assert run("apply", "model.npz", "old.csv", "-o", "model.npz", "--force")[0] == 2
    assert (tmp_path / "model.npz").read_bytes() == model
    assert run(*FIT, "-o", "same.npz", "--save-model", "./same.npz")[0] == 2
    assert run(*FIT, "-o", "same", "--save-model", "same")[0] == 2


def test_the_flags_reach_the_fit(run):
    flags = ("--no-nonnegative", "--noise=0.01", "--init=nndsvd", "--rounds=2", "--seed=7")
    run(*FIT, *flags, "-o", "out", "--save-model", "out/model.json")
    assert pv.load_model("out/model.json").settings == pv.Settings(
        normalize=True, nonnegative=False, noise=0.01, init="nndsvd", rounds=2, seed=7
    )
    assert run(*FIT, "--iterations=5", "-o", "unused")[0] == 2
