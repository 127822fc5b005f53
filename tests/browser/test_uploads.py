import numpy as np
import pandas as pd
from playwright.sync_api import expect

VALUES = np.random.default_rng(0).random((30, 5)).round(3)
FRAME = pd.DataFrame(VALUES, [f"pit {k}" for k in range(30)], ["Cu", "<b>Zn</b>", "As", "Pb", "Fe"])


def arrive(new_visitor):
    visitor = new_visitor("factorize")
    visitor.choose("What to factorize", "Your data file")
    return visitor


def give_role(visitor, place, role):
    visitor.page.get_by_label(f"Role of {place}", exact=True).select_option(role)


def test_roles_belong_to_one_upload_and_outlive_a_page(new_visitor, tmp_path):
    (tmp_path / "a.csv").write_text(
        FRAME.to_csv().replace(f"pit 14,{VALUES[14, 0]},", "pit 14,lost,")
    )
    (tmp_path / "b.csv").write_text(FRAME.to_csv())
    visitor = arrive(new_visitor)
    visitor.upload(tmp_path / "a.csv")
    expect(visitor.page.locator("td.fault")).to_have_text("lost", timeout=60_000)
    expect(visitor.page.locator("td.label").nth(2)).to_have_text("<b>Zn</b>")
    give_role(visitor, "row 16", "ignored")
    visitor.sees("Read 29 samples by 5 features")
    give_role(visitor, "column 2", "label")
    visitor.sees("Read 29 samples by 4 features")
    give_role(visitor, "column 3", "ignored")
    visitor.sees("Read 29 samples by 3 features")
    visitor.press("Undo")
    for page in ("Learn", "Factorize"):
        visitor.press(page, "link")
    visitor.sees("Read 29 samples by 4 features")
    visitor.upload(tmp_path / "b.csv")
    visitor.sees("Read 30 samples by 5 features")
    visitor.press("Check data", "link")
    visitor.press("Remove b.csv")
    expect(visitor.page.get_by_text("Read 30 samples")).to_have_count(0, timeout=60_000)


def test_files_that_belong_together(new_visitor, tmp_path):
    FRAME.to_csv(tmp_path / "site-con.csv")
    (FRAME / 10).to_csv(tmp_path / "site-unc.csv")
    VALUES.tofile(tmp_path / "scene.img")
    (tmp_path / "scene.hdr").write_text(
        "ENVI\nsamples = 6\nlines = 5\nbands = 5\ndata type = 5\ninterleave = bip\n"
    )
    visitor = arrive(new_visitor)
    visitor.upload(tmp_path / "site-unc.csv", tmp_path / "site-con.csv")
    visitor.sees("The uncertainties come from site-unc.csv")
    visitor.upload(tmp_path / "scene.hdr")
    visitor.sees("Add its data file")
    visitor.upload(tmp_path / "scene.img")
    visitor.sees("pixels of a 5 x 6 image")


def test_a_model_is_applied_to_another_sheet_with_roles_of_its_own(new_visitor, tmp_path):
    random = np.random.default_rng(0)
    blends = pd.DataFrame(random.dirichlet([0.4] * 3, 300) @ random.random((3, 6))).add_prefix("el")
    with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
        blends[:200].to_excel(book, sheet_name="Spring")
        blends[200:].to_excel(book, sheet_name="Autumn")
    blends.assign(pH=random.normal(7, 1, 300))[:200].to_csv(tmp_path / "first.csv")
    visitor = new_visitor("check_data")
    visitor.upload(tmp_path / "first.csv")
    visitor.page.get_by_text("Read 200 samples by 7 features").click()
    give_role(visitor, "column 8", "label")
    visitor.sees("Read 200 samples by 6 features")
    visitor.sees("3 components")
    visitor.page.get_by_text("Apply the model to another file").click()
    visitor.sees("New samples")
    new = visitor.page.locator(".st-key-upload-new input[type=file]")
    new.set_input_files(tmp_path / "first.csv")
    visitor.sees("200 samples unmixed")
    new.set_input_files(tmp_path / "lab.xlsx")
    visitor.sees("Choose the sheet")
    visitor.choose("Sheet or variable", "Autumn")
    visitor.sees("100 samples unmixed")
    blends.to_csv(tmp_path / "other.csv")
    visitor.page.locator(".st-key-upload-table input[type=file]").set_input_files(
        tmp_path / "other.csv"
    )
    visitor.sees("Read 300 samples")
    visitor.sees("3 components")
    expect(visitor.page.get_by_text("Remove lab.xlsx")).to_have_count(0, timeout=60_000)
