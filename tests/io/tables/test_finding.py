"""One set of values, dressed as instruments, programs and people write them, is always found."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pmfviz as pv

RANDOM = np.random.default_rng(1)
VALUES = RANDOM.lognormal(2, 0.7, (20, 5)).round(3)
NAMES = ("Cu", "Zn", "As", "Pb", "Na")
FRAME = pd.DataFrame(VALUES, columns=NAMES)
SITES = FRAME.set_axis([f"soil {k}" for k in range(20)]).rename_axis("Sample")
WORDS = FRAME.set_axis([letter * 3 for letter in "abcdefghijklmnopqrst"]).rename_axis("Site")
WAVES = (400 + 2.1 * np.arange(20) - 0.01 * np.arange(20) ** 2).round(2)
IDS = np.random.default_rng(2).permutation(90_000)[:20] + 10_000


def text(frame=FRAME, index=False, **options):
    return frame.to_csv(index=index, lineterminator="\n", **options)


def lines(*parts):
    return "".join(part if part.endswith("\n") else part + "\n" for part in parts)


def row(title, cells):
    return ",".join([title, *map(str, cells)])


def with_first(**columns):
    return pd.concat([pd.DataFrame(columns, FRAME.index), FRAME], axis=1)


HEAD, BODY = text().split("\n", 1)
SITE_HEAD, SITE_BODY = text(SITES, True).split("\n", 1)
ROWS, SITE_ROWS = BODY.splitlines(), SITE_BODY.splitlines()

NAMED = {
    "plain": text(),
    "semicolons": text(sep=";", decimal=","),
    "tabs in UTF-16": text(sep="\t").encode("utf-16"),
    "bars": text(sep="|"),
    "all quoted": text(SITES, True, quoting=1),
    "spaces after commas": text(SITES, True).replace(",", ", "),
    "aligned": FRAME.to_string(index=False),
    "aligned with an index": FRAME.to_string(),
    "spaces and decimal commas": text(sep=" ", decimal=","),
    "NumPy's header": "# " + text(sep=" "),
    "old Mac line ends": text().replace("\n", "\r"),
    "byte-order mark": text().encode("utf-8-sig"),
    "Excel's hint": lines("sep=;", text(sep=";")),
    "title and gaps": lines("Run 7,,", "Samples,12,", "", text().replace("\n", "\n,,,,\n")),
    "comments": lines("# by hand", HEAD, "# 2 runs, 10 each", *ROWS[:9], "#1,2,3,4,5", *ROWS[9:]),
    "long preamble": lines(*(f"Setting {k},{k / 7}" for k in range(60)), "[Data]", text()),
    "long log": lines(text(), "", *(f"Event {k}: shutter {k}, open" for k in range(900))),
    "units": lines(HEAD, "mg,mg,mg,mg,%", BODY),
    "units that all differ": lines(HEAD, "mg,g,kg,ppm,%", BODY),
    "dashes for units": lines(HEAD, "-,-,-,-,-", BODY),
    "a rule": lines(HEAD, "-" * 30, BODY, "=" * 30),
    "groups": lines(",Base metals,,Toxic,,Major", SITE_HEAD, SITE_BODY),
    "trailing commas": text().replace("\n", ",\n"),
    "a margin": "".join(",," + line + "\n" for line in text().splitlines()),
    "page breaks": lines("Report", HEAD, *ROWS[:8], "", "Report", HEAD, *ROWS[8:]),
    "files joined": lines(HEAD, *ROWS[:15], HEAD, *ROWS[15:]),
    "a small table above": lines("Standard,Slope,Offset", "a,1.5,0.1", "b,1.2,0.3", "", text()),
    "a table beside": lines(
        HEAD + ",,Setting,Value", ROWS[0] + ",,Gain,4", *(r + ",,," for r in ROWS[1:])
    ),
    "a remark beside": lines(HEAD, *ROWS[:3], ROWS[3] + ",check this", *ROWS[4:]),
    "a column of remarks": text(FRAME.assign(Notes=["", "wet, dark\nsoil"] * 10)),
    "numbers above the names": lines(
        row("Exposure", [100] * 5), row("Gain", [2] * 5), SITE_HEAD, SITE_BODY
    ),
    "a wider table of settings above": lines(
        "Source,Site,City,State,Zone,Height,Version", "net,7,Ely,NV,-8,1900,3", text()
    ),
    "more statistics after a mean": lines(
        text(SITES, True), row("Mean", VALUES.mean(0)), "n,20,20,20,20,20", "RSD,61,72,55,80,66"
    ),
    "a count above": lines("20 5", text(sep=" ")),
    "a data logger": lines(
        '"TOA5","station","CR1000","1234","Std.32","prog","4321","Table1"',
        '"TIMESTAMP","RECORD",' + HEAD,
        '"TS","RN","mg","mg","mg","mg","mg"',
        '"","","Avg","Avg","Avg","Avg","Smp"',
        *(f'"2024-03-05 10:{k:02}:00",{k + 310},{line}' for k, line in enumerate(ROWS)),
    ),
    "detection limits": lines(SITE_HEAD, row("Detection limit", [5, 1, 2, 1, 9]), SITE_BODY),
    "limits in another language": lines(
        SITE_HEAD, row("Nachweisgrenze", [0.1] * 4 + [0.2]), SITE_BODY
    ),
    "dilutions": lines(SITE_HEAD, row("Dilution", [10] * 5), SITE_BODY),
    "total by its name": lines(text(SITES, True), "Total,1,2,3,4,5"),
    "total under an index": lines(text(index=True), row("Total", VALUES.sum(0))),
    "subtotals": lines(SITE_HEAD, *SITE_ROWS[:3], "Subtotal,1,2,3,4,5", *SITE_ROWS[3:]),
    "statistics in any language": lines(
        text(WORDS, True),
        row("Moyenne", VALUES.mean(0).round(2)),
        row("Écart type", VALUES.std(0, ddof=1).round(2)),
    ),
    "extremes": lines(text(SITES, True), "", row("Min", VALUES.min(0)), row("Max", VALUES.max(0))),
    "statistics on top": lines(SITE_HEAD, row("Mittel", VALUES.mean(0).round(3)), SITE_BODY),
    "a sample named SD": lines(text(WORDS.rename(index={"ttt": "SD"}), True), "Total,1,2,3,4,5"),
    "words among numeric ids": text(with_first(Vial=["QC1", *range(2, 20), "control"])),
    "limits above an index": lines("n," + HEAD, "LOD,1,1,2,1,9", text(index=True, header=False)),
    "R's row names, trailing tabs": (HEAD + "\n" + SITE_BODY)
    .replace("\n", ",\n")
    .replace(",", "\t"),
    "settings to the left": lines(
        "Setting,Value,," + HEAD,
        *(f"Gain,4,,{r}" for r in ROWS[:12]),
        *(f",,,{r}" for r in ROWS[12:]),
    ),
    "sections": lines(
        SITE_HEAD, "North,,,,,", *SITE_ROWS[:9], ",,,,,", "South,,,,,", *SITE_ROWS[9:]
    ),
    "coordinates": text(with_first(Lat=RANDOM.normal(52, 1, 20), Lon=RANDOM.normal(3, 1, 20))),
    "ids of both kinds": text(
        with_first(Gene=[f"LOC{k}" if k % 3 == 1 else k**3 % 97 for k in range(20)])
    ),
    "a footnote": lines(text(), "Measured in 2024,,,,"),
    "a closing count": lines(text(), "20"),
    "summary columns": text(FRAME.assign(Mean=VALUES.mean(1), SD=VALUES.std(1)), True),
    "a sum in any language": text(FRAME.assign(Somme=VALUES.sum(1).round(3))),
    "pandas' index": text(index=True),
    "a shuffled index": text(FRAME.set_axis(RANDOM.permutation(20)), True),
    "R's row names": lines(
        " ".join(f'"{n}"' for n in NAMES),
        text(
            FRAME.set_axis(RANDOM.permutation(9000)[:20].astype(str)),
            True,
            sep=" ",
            header=False,
            quoting=2,
        ),
    ),
    "shuffled ids": text(FRAME.assign(SampleID=RANDOM.permutation(20), Batch=[1, 2] * 10)),
    "unnamed ids": text(with_first(Gene=RANDOM.integers(10**5, 10**6, 20))),
    "patients": text(with_first(Person=np.arange(20) // 3 + 1)),
    "dates as numbers": text(with_first(Tag=[20240301 + k // 2 for k in range(20)])),
    "uneven times": text(with_first(Zeit=RANDOM.exponential(1, 20).cumsum().round(2))),
    "a time that comes last": text(FRAME.assign(Zeit=np.arange(20) / 4)),
    "pixel, wavelength and shift": text(
        with_first(Pixel=range(20), Wavelength=WAVES, nu=1e7 / WAVES)
    ),
    "dates, times and flags": text(with_first(Date="1.2.2024", Time="12:30", ok=True, Well="1E5x")),
    "labels with numbers, in tabs": text(SITES, True, sep="\t"),
    "labels that start with #": text(FRAME.set_axis([f"#{k}" for k in range(20)]), True),
    "R's row names, a title between": lines(
        HEAD, "Report,,,,,", ",,,,,", text(FRAME.set_axis(IDS), True, header=False)
    ),
    "R's row names, through a spreadsheet": lines(
        HEAD + ",", text(FRAME.set_axis(IDS), True, header=False)
    ),
    "labels last, and limits": lines(
        HEAD + ",Sample", "5,1,2,1,9,LOD", *(f"{line},soil {k}" for k, line in enumerate(ROWS))
    ),
    "settings that touch the names": lines("Gain,4", "Rate,100", text()),
    "annotations before a column of text": text(with_first(Start=IDS, End=IDS + 700, Strand="+/-")),
    "labels with commas": text(FRAME.set_axis([f"Pit {k}, top" for k in range(20)]), True),
}
UNNAMED = {
    "bare": BODY,
    "NumPy's": "\n".join(" ".join(f"{v:.18e}" for v in line) for line in VALUES),
    "Fortran's": "\n".join("".join(f"{v:14.6E}" for v in r).replace("E", "D") for r in VALUES),
    "pandas' numbers": text(pd.DataFrame(VALUES)),
    "pandas' numbers and index": text(pd.DataFrame(VALUES), True),
    "a time with a gap": text(with_first(t=np.delete(np.arange(21), 7) / 250), header=False),
    "settings below": lines(text(with_first(n=range(1, 21)), header=False), "", "Rate:  1,2"),
    "numbers as sample codes": lines("Gene,101,57,33,912,4", SITE_BODY),
    "a sentence above": lines(
        "Exported by the lab on Monday at 9 sharp", text(sep=" ", header=False)
    ),
}


@pytest.mark.parametrize("form", NAMED)
def test_the_values_and_names_are_found(read, form):
    table = read(NAMED[form])
    np.testing.assert_array_equal(table.values, VALUES)
    assert (table.names, table.named, table.axis, table.sigma) == (NAMES, True, None, None)


@pytest.mark.parametrize("form", UNNAMED)
def test_the_values_are_found_without_names(read, form):
    table = read(UNNAMED[form])
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.axis is None


def pairs(axes=(WAVES,) * 5):
    columns = np.stack([np.transpose(axes), VALUES], axis=2).reshape(20, 10)
    return text(pd.DataFrame(columns), header=False)


SPECTRA_IN_COLUMNS = {
    "uneven": text(with_first(nm=WAVES)),
    "no names": text(with_first(nm=WAVES), header=False),
    "an index too": text(with_first(nm=WAVES), True),
    "keys and values above": lines(
        "TITLE,", "FIRSTX,400", "NPOINTS,20", "XYDATA", text(with_first(nm=WAVES), header=False)
    ),
    "keys and values that touch the table": lines(
        "XUNITS,nm,,,,",
        "FIRSTX,400,,,,",
        "NPOINTS,20,,,,",
        text(with_first(nm=WAVES), header=False),
    ),
    "an axis for each": lines(
        ",,".join(NAMES) + ",", ",".join(["nm,Abs"] * 5), pairs(), "", "Cu,", "Rate , 5"
    ),
    "units in the labels": text(with_first(band=[f"{wave} nm" for wave in WAVES])),
}
TURNED = pd.DataFrame(VALUES.T, NAMES, WAVES)
SPECTRA_IN_ROWS = {
    "bare": text(TURNED),
    "an empty corner": text(TURNED, True),
    "a word in the corner": text(TURNED.rename_axis("id"), True),
    "a word over an index": text(TURNED.set_axis([3, 1, 4, 5, 9]).rename_axis("id"), True),
    "a filler in the corner": text(TURNED.set_axis(np.arange(5) / 2).rename_axis("0"), True),
    "no corner": text(TURNED, True, sep="\t").lstrip("\t"),
    "R's X": text(TURNED.add_prefix("X"), True),
    "units": text(TURNED.add_suffix(" nm"), True, sep=";"),
    "decimal commas": text(TURNED, True, sep=";").replace(".", ","),
    "names, then the axis": lines(row("", [f"band {k}" for k in range(20)]), text(TURNED, True)),
    "a row of types under the axis": text(TURNED.rename_axis("kind"), True).replace(
        "\n", "\n" + row("string", ["continuous"] * 20) + "\nmeta\n", 1
    ),
    "properties beside": text(TURNED.assign(fat=[1.5, 9.1, 3.2, 2.2, 4.4], kind="meat")),
}


@pytest.mark.parametrize("form", [*SPECTRA_IN_COLUMNS, *(f"{f} " for f in SPECTRA_IN_ROWS)])
def test_the_axis_is_found(read, form):
    turned = form in SPECTRA_IN_COLUMNS
    table = read(
        SPECTRA_IN_COLUMNS[form] if turned else SPECTRA_IN_ROWS[form[:-1]], transpose=turned
    )
    np.testing.assert_array_equal(table.values, VALUES.T)
    np.testing.assert_array_equal(table.axis, WAVES)


def test_each_spectrum_of_a_pair_keeps_its_name_and_needs_the_same_axis(read):
    table = read(SPECTRA_IN_COLUMNS["an axis for each"], transpose=True)
    assert (tuple(table.labels["sample"]), table.axis_name) == (NAMES, "nm")
    with pytest.raises(pv.InputError, match="'column 1' and 'column 5' are two different axes"):
        read(pairs([WAVES, WAVES, WAVES + 9, WAVES, WAVES]), transpose=True)


@pytest.mark.parametrize("groups", ["wt,wt,wt,ko,ko", "0,0,0,1,1"])
def test_a_row_of_groups_labels_samples_that_are_columns(read, groups):
    table = read(lines(SITE_HEAD, "Group," + groups, SITE_BODY), transpose=True)
    np.testing.assert_array_equal(table.values, VALUES.T)
    assert table.labels["Group"].tolist() == groups.split(",")


def test_a_spectrum_of_a_pair_is_left_out_alone(read):
    for dropped in ("Zn", "4"):
        table = read(SPECTRA_IN_COLUMNS["an axis for each"], transpose=True, drop=[dropped])
        np.testing.assert_array_equal(table.values, np.delete(VALUES.T, 1, axis=0))


def test_names_of_r_fit_their_columns_though_the_last_is_empty(read):
    frame = FRAME.set_axis(IDS).set_axis([f"lib{k}" for k in range(5)], axis=1).assign(lib4="")
    table = read(text(frame, True).removeprefix(","))
    assert (table.names, table.values.tolist()) == (tuple(frame)[:4], VALUES[:, :4].tolist())


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("scale", [1, 1e-12])
def test_rows_and_columns_are_judged_alike(read, turned, scale):
    frame = SITES * scale
    frame = pd.concat([frame, frame.agg(["min", "median", "std"])])
    frame = frame.T if turned else frame
    table = read(text(frame, True), transpose=turned)
    np.testing.assert_array_equal(table.values, VALUES * scale)


def test_tiny_values_are_no_sum_of_each_other(read):
    np.testing.assert_array_equal(read(text(WORDS * 1e-12, True)).values, VALUES * 1e-12)


def test_a_first_sample_that_is_the_largest_is_no_copy_of_the_maximum(read):
    frame = WORDS.copy()
    frame.iloc[0] = VALUES.max(axis=0) + 1
    table = read(lines(text(frame, True), row("Max", frame.max())))
    np.testing.assert_array_equal(table.values, frame)


def test_a_total_among_the_columns_takes_no_other_along(read):
    frame = FRAME.copy()
    frame.insert(3, "Total", VALUES[:, :3].sum(axis=1))
    table = read(text(frame.assign(Fe=VALUES[::-1, 0], Mg=VALUES[::-1, 1])))
    assert (table.names, table.notes) == ((*NAMES, "Fe", "Mg"), ())


def test_a_kind_of_sample_is_no_title_of_a_row(read):
    frame = FRAME.round().set_axis(["Sample"] * 4 + ["Control"] * 12 + ["Batch"] * 4)
    np.testing.assert_array_equal(read(text(frame, True)).values, frame)


def test_columns_before_a_few_headings_are_kept(read):
    np.testing.assert_array_equal(read(lines(",Zn,,Pb,Na", BODY)).values, VALUES)


def test_standards_are_no_uncertainties(read):
    frame = FRAME.set_axis(["Std 1", "Std 2", "river", "lake", "well"], axis=1)
    np.testing.assert_array_equal(read(text(frame)).values, VALUES)


def test_dashes_among_the_samples_are_missing_values(read):
    table = read(lines(HEAD, *ROWS[:4], "-,-,-,-,-", *ROWS[4:]))
    np.testing.assert_array_equal(table.values, np.insert(VALUES, 4, np.nan, axis=0))


def test_aligned_names_may_hold_spaces(read):
    frame = FRAME.add_suffix(" in soil")
    assert read(frame.to_string(index=False, col_space=14)).names == tuple(frame)


def test_a_few_long_rows_outweigh_many_settings(read):
    values = RANDOM.random((3, 900)).round(4)
    settings = (f"Setting {k}, {k}" for k in range(150))
    table = read(lines(*settings, text(pd.DataFrame(values).add_prefix("c"), sep="\t")))
    np.testing.assert_array_equal(table.values, values)


def test_close_masses_keep_their_own_names(read):
    masses = 1234.5678 + np.arange(20) / 1e4
    table = read(text(with_first(mz=masses)), transpose=True)
    assert [*map(float, table.names)] == table.axis.tolist() == masses.tolist()


def test_an_axis_may_group_its_thousands(read):
    head = "Sample;980,5;1.080,5;1.180,5;1.280,5;1.380,5"
    table = read(lines(head, text(SITES, True, header=False, sep=";", decimal=",")))
    assert table.axis.tolist() == [980.5, 1080.5, 1180.5, 1280.5, 1380.5]


def test_a_few_uneven_bands_are_an_axis(read):
    table = read(lines("Sample,412,443,490,510,670", SITE_BODY))
    assert (table.axis.tolist(), table.values.shape) == ([412, 443, 490, 510, 670], (20, 5))


TIMES = np.linspace(0, 3, 20)[:, None]
MEASUREMENTS = {
    "kinetics": np.exp(-TIMES * [0.3, 1, 2, 0.5]).round(4),
    "the rise of a peak": np.exp(-((TIMES - [3, 2.8, 2.5, 2]) ** 2)).round(4),
    "sorted by a later column": VALUES[np.argsort(VALUES[:, 2])],
    "a mixture design": np.array([[a, b, 5 - a - b] for a in range(6) for b in range(6 - a)]) / 5,
    "a grid of sources": np.indices((3, 3, 3)).reshape(3, -1).T - 1.0,
    "columns of rising size": VALUES * [1, 100, 1e4, 1e6, 1e8],
    "a major element first": np.column_stack([RANDOM.integers(900, 3000, 20), VALUES]),
    "sparse counts": RANDOM.poisson(0.7, (20, 12)).astype(float),
    "a bright first sample": VALUES * np.where(np.arange(20) == 0, 6, 1)[:, None],
    "a dim first sample": VALUES * np.where(np.arange(20) == 0, 0.01, 1)[:, None],
    "counts that happen to rise": np.column_stack(
        [RANDOM.poisson(5, (10, 2)), [0, 0, 1, *range(4, 11)], RANDOM.poisson(5, (10, 5))]
    ),
    "picomoles": VALUES * 1e-12,
    "a constant first feature": np.column_stack([np.ones(20), VALUES]),
    "a few even doses": np.column_stack([np.arange(5) / 2, VALUES[:5]]),
    "a first feature that was seldom measured": np.where(
        (np.arange(20) % 7 > 0)[:, None] & (np.arange(5) == 0),
        np.nan,
        VALUES[np.argsort(VALUES[:, 0])],
    ),
    "two rows": VALUES[:2],
    "one column": VALUES[:, :1],
}


@pytest.mark.parametrize("kind", MEASUREMENTS)
@pytest.mark.parametrize("header", [False, True])
def test_measurements_that_look_like_more_are_all_kept(read, kind, header):
    frame = pd.DataFrame(MEASUREMENTS[kind]).add_prefix("Sample ")
    for content in (text(frame, header=header), text(frame, header=header).replace("\n", "\n\n")):
        np.testing.assert_array_equal(read(content).values, MEASUREMENTS[kind])


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(12, 40), st.integers(2, 12), st.booleans(), st.booleans())
def test_random_measurements_with_gaps_are_all_kept(read, seed, height, width, labels, counts):
    random = np.random.default_rng(seed)
    values = random.lognormal(0, 1, (height, 3)) @ random.lognormal(0, 1.5, (3, width))
    values = values.round(0 if counts else 4)
    values[:, 1:][random.random((height, width - 1)) < 0.1] = np.nan
    frame = pd.DataFrame(values, ["".join(random.choice([*"abcdefgh"], 6)) for _ in values])
    table = read(text(frame.add_prefix("v"), labels))
    np.testing.assert_array_equal(table.values, values)


@pytest.mark.parametrize(
    "typed",
    [
        [f"{k:05}" for k in RANDOM.permutation(20)],
        [str(202403050000000001 + k) for k in range(20)],
        [f"1.{k + 1}" for k in range(20)],
        ["NA", "nan", "1e5", "a−b", "x  y", "=1+1", *"abcdefghijklmn"],
    ],
)
def test_labels_stay_as_typed(read, typed):
    table = read(text(with_first(**{"Sample ID": typed})))
    assert (table.labels["Sample ID"].tolist(), table.names) == (typed, NAMES)


def test_stage_positions_make_an_image_even_with_a_pixel_missing(read):
    y, x = np.divmod(np.delete(np.arange(21), 10), 7)
    table = read(text(with_first(X=x * 1.5, Y=y * 1.5 - 20)))
    np.testing.assert_array_equal(table.values, VALUES)
    assert table.pixels.shape == (3, 7)
    assert table.pixels[1].tolist() == [7, 8, 9, -1, 10, 11, 12]


def test_one_value_a_row_is_unstacked(read):
    tidy = SITES.stack().rename_axis(["Sample", "Metal"]).rename("ppm").reset_index()
    table = read(text(tidy))
    np.testing.assert_array_equal(table.values, VALUES)
    assert (table.names, table.labels["Sample"].tolist()) == (NAMES, SITES.index.tolist())
    assert read(text(tidy), columns={"Metal": "label"}).values.shape == (100, 1)
    y, x, band = np.indices((4, 5, 5)).reshape(3, -1)
    scan = {"#X": x / 2, "#Y": y / 2, "#Wave": WAVES[band], "#Intensity": VALUES.ravel()}
    table = read(text(pd.DataFrame(scan), sep="\t"))
    np.testing.assert_array_equal(table.image(table.values), VALUES.reshape(4, 5, 5))
    assert table.axis.tolist() == WAVES[:5].tolist()
    # With a point lost, the last spectrum cut short, and the names lined up by double tabs.
    lost = [7, 98, 99]
    table = read(text(pd.DataFrame(scan).drop(lost), sep="\t").replace("\t#", "\t\t#"))
    holed = np.where(np.isin(np.arange(100), lost), np.nan, VALUES.ravel())
    np.testing.assert_array_equal(table.image(table.values), holed.reshape(4, 5, 5))
    assert table.axis_name == "#Wave"


@pytest.mark.parametrize(
    ("content", "doubt"),
    [
        (text(FRAME.assign(Easting=RANDOM.normal(5e5, 1e3, 20))), "Easting"),
        (lines(HEAD, "9000,7000,8000,3000,5000", BODY), "row 2"),
        (lines(text(), ",".join(map(str, VALUES.sum(0)))), "row 22"),
        (lines(text(), "", "Second batch", HEAD, *ROWS[:5]), "rows 25-29"),
        (
            text(with_first(n=RANDOM.integers(900, 9000, 20)), header=False),
            "column 1 (an index or code)",
        ),
        (text(with_first(Age=RANDOM.integers(20, 60, 20), Sex="f")), "Age (an index or code)"),
        (text(with_first(Duration=RANDOM.normal(60, 0.5, 20))), "values: Duration"),
        (
            lines(text(SITES, True), "RSD,9.1,7.2,5.5,8.3,6.6", row("Mean", VALUES.mean(0))),
            "row 22",
        ),
        (lines("Cu,Zn,As,Pb,", BODY), "values: column 5"),
        (text(with_first(nm=["about 400", *WAVES[1:]])), "values: row 2"),
    ],
)
def test_nothing_unlike_the_rest_passes_in_silence(read, content, doubt):
    assert doubt in read(content).summary


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines("1.5,oops,2.5,1,1", BODY), "row 1, column 'column 2' holds 'oops'"),
        (lines(HEAD, "about 1,0,1,2,3", BODY), "row 2, column 'Cu' holds 'about 1'"),
        (lines(HEAD, "x,y,z,w,3", BODY), "row 2, column 'Cu' holds 'x'"),
        (lines(text(), "n.d.,n.d.,n.d.,n.d.,4"), "row 22, column 'Cu' holds 'n.d.'"),
        (lines(text(), "1,2,3,4,oops"), "row 22, column 'Na' holds 'oops'"),
        (lines(HEAD, *ROWS[:4], "ERR,ERR,ERR,ERR,ERR", *ROWS[4:]), "row 6, column 'Cu' holds"),
        (lines(HEAD, *ROWS[:18], "sample lost,,,,", *ROWS[18:]), "row 20, column 'Cu' holds"),
        (lines(HEAD, *ROWS[:9], "Zn,Cu,As,Pb,Na", *ROWS[9:]), "row 11, column 'Cu' holds 'Zn'"),
        (lines(HEAD, *ROWS[:4], "1,2,3,4", *ROWS[4:]), "fewer cells in row 6"),
        (lines(HEAD, *ROWS[:4], "1,2,3,4,5,6", *ROWS[4:]), "more cells in row 6"),
        (lines(HEAD, *ROWS[:4], "1,2,3,4,inf", *ROWS[4:]), "row 6, column 'Na' holds 'inf'"),
        (text(SITES, True).replace("soil 3,", '",').replace("soil 4,", '",'), "quote in row 5"),
        (text(SITES, True).replace("soil 13,", '"soil,'), "quote in row 15"),
        (text(FRAME.assign(Fe=[f"{k}%" for k in range(20)])), "holds '0%'"),
        ("a,b\n" + "1.5,n.d.\n" * 5 + "2.5,0.3\n" * 3, "holds 'n.d.'"),
        ("a;b\n1,234;2,345\n3,456;987\n", "ambiguous"),
        (text(FRAME.round(2).assign(Fe="0.25"), sep=";", decimal=","), "column 'Fe' holds '0.25'"),
        (text(FRAME.assign(Fe="1.5 ± 0.1")), "column 'Fe' holds '1.5 ± 0.1'"),
        (text(with_first(Fe=[f"{k}%" for k in range(20)])), "column 'Fe' holds '0%'"),
        (text(FRAME.assign(Fe="1.5E-03"), sep=";", decimal=","), "column 'Fe' holds '1.5E-03'"),
        ("a,b\nabout 1,0.5\n" + "2.5,0.3\n1.5,0.7\n" * 5, "row 2, column 'a' holds 'about 1'"),
        ("Microphone take 3\n\nid,ch1,ch2,ch3,ch4\n", "No column of numbers"),
        ("a,b\n", "No column of numbers"),
        ("", "empty"),
    ],
    ids=lambda value: value[-24:],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(pv.InputError, match=message):
        read(content)
