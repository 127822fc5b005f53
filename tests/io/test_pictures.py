import numpy as np
import pytest
from PIL import Image

import pmfviz as pv
from pmfviz.io.pictures import photographs, read_pictures


def test_the_photographs_are_separated():
    mixture = pv.mix(photographs().values, condition=3, nonnegative=True, seed=0)
    fit = pv.factorize(mixture.data, pv.polytope("nonnegative-antisparse", 2))
    assert pv.sir(fit.mixing, mixture.mixing, mixture.sources) > 60


def test_pictures_of_any_size_and_depth_line_up(tmp_path):
    Image.new("RGBA", (1280, 960), "red").save(tmp_path / "a.png")
    Image.fromarray(np.tile(np.arange(40, dtype=np.uint16) * 1000, (30, 1))).save(
        tmp_path / "b.png"
    )
    pictures = read_pictures([tmp_path / "a.png", tmp_path / "b.png"])
    assert pictures.shape == (480, 640, 3)
    assert pictures.values.mean(axis=0) == pytest.approx([1 / 3, 1 / 2], abs=0.01)
    (tmp_path / "c.png").write_text("no picture")
    with pytest.raises(pv.InputError, match=r"c\.png"):
        read_pictures([tmp_path / "a.png", tmp_path / "c.png"])


def test_transparency_is_white_and_a_gap_spoils_only_its_pixel(tmp_path):
    Image.new("RGBA", (4, 4), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    deep = np.full((4, 4), 0.25, dtype=np.float32)
    deep[0, 0] = np.nan
    Image.fromarray(deep).save(tmp_path / "deep.tif")
    pictures = read_pictures([tmp_path / "clear.png", tmp_path / "deep.tif"])
    assert pictures.values.mean(axis=0).tolist() == [1, 15 / 16]
