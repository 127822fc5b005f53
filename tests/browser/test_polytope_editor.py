from playwright.sync_api import expect

HEXAGON = "|y| <= 0.866; |x| + 0.577|y| <= 1"


def give_as(visitor, form):
    visitor.page.get_by_test_id("stSidebar").get_by_text(form, exact=True).first.click()
    visitor.settle()


def test_a_typed_hexagon_is_kept_and_never_turns_green(new_visitor):
    visitor = new_visitor()
    visitor.choose("Polytope", "Your own")
    visitor.type("Inequalities", HEXAGON)
    visitor.choose("Polytope", "sparse")
    visitor.sees("Recovery is guaranteed")
    visitor.choose("Polytope", "Your own")
    expect(visitor.page.get_by_label("Inequalities", exact=True).last).to_have_value(HEXAGON)
    give_as(visitor, "Vertices")
    visitor.press("Apply the table")
    visitor.sees("Recovery is not guaranteed")


def test_a_refused_file_is_named_and_leaves_the_list(new_visitor, tmp_path):
    (tmp_path / "bad.csv").write_text("a1,a2,b\nabout 1,0,1\n-1,0,0\n")
    (tmp_path / "turned.csv").write_text("x,y\n2,1\n-1,2\n-2,-1\n1,-2\n")
    visitor = new_visitor()
    visitor.choose("Polytope", "Your own")
    give_as(visitor, "File")
    visitor.upload(tmp_path / "bad.csv")
    visitor.sees("bad.csv was not opened")
    expect(visitor.page.get_by_text("bad.csv", exact=True)).to_have_count(0)
    visitor.upload(tmp_path / "turned.csv")
    visitor.sees("Not identifiable")
