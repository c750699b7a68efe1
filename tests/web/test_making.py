"""Making dice on the page, in Chromium."""

import json
import re
import subprocess
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from axe_playwright_python.sync_playwright import Axe
from browsing import button, change, downloaded, drop, go, pixels, relabel, shows, start, unfold
from oracles import ROOT, program
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from dicewright.engraving.outlines.fonts import BUNDLED

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("web")]

RING = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="-15 -15 30 30">
    <circle r="9" fill="none" stroke="#000" stroke-width="4"/></svg>"""
FONT = BUNDLED / "Barlow-Black.ttf"


def built(cli, design):
    Path("mine.toml").write_bytes(design if isinstance(design, bytes) else design.encode())
    return Path(cli("build", "mine.toml", "--json").json["dice"][0]["file"]).read_bytes()


def test_the_types_of_the_pages_code_hold():
    checked = subprocess.run([program("tsc"), "-p", ROOT], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")


def test_downloads_are_the_command_lines_bytes(page, cli):
    start(page, "d20", "icosahedron")
    change(page, "size", "22")
    page.get_by_role("radio", name="round").check()
    shows(page, "22 mm")
    expect(page.locator("#option-round")).to_have_value("1")
    expect(page.locator("#offset")).to_have_text("0.00 µm off centre")
    assert (pixels(page).max(axis=2) < 60).mean() > 0.01  # the ink of the numerals
    for kind in ("stl", "3mf"):
        cli("build", "d20", "--size", 22, "--round", 1, "--format", kind)
        assert downloaded(page, kind.upper()) == Path(f"d20.{kind}").read_bytes()


def test_only_what_applies_is_shown_and_braille_comes_with_its_key(page):
    start(page, "d6", "cube")
    change(page, "draft", "20")
    expect(page.locator("#option-braille")).to_be_hidden()
    page.get_by_role("radio", name="braille", exact=True).check()
    expect(page.locator("#option-braille")).to_be_visible()
    expect(page.locator("#option-draft")).to_be_hidden()
    names = []
    page.on("download", lambda file: names.append(file.suggested_filename))
    button(page, "STL").click()
    while len(names) < 2:  # they come in either order
        page.wait_for_event("download")
    assert sorted(names) == ["d6-key.txt", "d6.stl"]


def test_the_gift_in_view_is_the_gift_that_is_downloaded(page, cli):
    start(page, "Lo Shu dice", "a: cube")
    expect(page.get_by_role("img", name="b beats a")).to_be_visible()
    die = pixels(page)
    page.check("#option-gift")
    change(page, "dedication", "For Zoë,\nwith love")
    expect(page.locator("#option-box")).to_have_value("tray")
    button(page, "lid").click()
    expect(page.get_by_role("img", name="The lid")).to_be_visible()
    assert (pixels(page) != die).mean() > 0.05
    button(page, "card").click()
    expect(page.get_by_role("img", name="The card")).to_be_visible()

    files = cli("build", "lo-shu", "--gift", "--dedication", "For Zoë,\\nwith love", "--json")
    archive = ZipFile(BytesIO(downloaded(page, "All files (zip)")))
    assert archive.namelist() == files.json["files"]
    assert all(archive.read(name) == Path(name).read_bytes() for name in archive.namelist())


@pytest.mark.parametrize("width", [1200, 360])
def test_the_die_keeps_its_size_while_the_rest_is_made(page, width):
    page.set_viewport_size({"width": width, "height": 760})
    start(page, "d6", "cube")
    before = page.locator("#die-view").bounding_box()
    page.route("**/api/extras*", lambda route: None)  # it is never answered
    page.check("#option-gift")
    expect(button(page, "Cancel")).to_be_in_viewport()
    assert page.locator("#die-view").bounding_box()["height"] == before["height"]


def test_an_edit_cancels_a_download_and_says_so(page):
    start(page, "d6", "cube")
    page.route("**/api/download/*", lambda route: None)  # it is never answered
    button(page, "All files (zip)").click()
    expect(button(page, "Cancel")).to_be_visible()
    change(page, "size", "20")
    expect(page.locator("#download-work")).to_contain_text("its download was cancelled")
    button(page, "STL").click()
    button(page, "Cancel").click()
    expect(page.locator("#download-work")).to_contain_text("Cancelled")


def test_a_set_is_edited_die_by_die_even_while_it_is_refused(page):
    start(page, "Lo Shu dice", "a: cube")
    page.get_by_label("Change this die only").check()
    change(page, "size", "3")
    expect(page.locator("#stale")).to_be_visible()
    button(page, "c").click()
    expect(button(page, "c")).to_have_attribute("aria-pressed", "true")
    change(page, "size", "19")
    shows(page, "c: cube, 19 mm")
    page.reload()
    expect(page.get_by_label("Change this die only")).to_be_checked()
    button(page, "a").click()
    expect(page.locator("#option-size")).to_have_value("3")
    button(page, "Remove").click()
    shows(page, "b: cube, 16 mm")

    button(page, "Copy").click()
    expect(page.locator("#option-name")).to_have_value("b-2")
    change(page, "name", "twin")
    change(page, "faces", "10\n11\n12")
    expect(page.locator("#dice button")).to_have_text(["b", "twin", "c"])
    expect(page.locator("#odds tr").nth(2).locator("td")).to_have_text(["twin", "1", "", "1"])


def test_undo_and_redo_go_by_whole_edits(page):
    start(page, "d6", "cube")
    page.locator("#option-name").press_sequentially("ab", delay=600)
    page.keyboard.type("c\t")
    change(page, "size", "20")
    shows(page, "abc: cube, 20 mm")
    for step, words in [("Undo", "abc: cube, 16"), ("Undo", "d6: cube"), ("Redo", "abc: cube, 16")]:
        button(page, step).click()
        shows(page, words)


def test_a_face_takes_words_an_icon_and_a_dropped_logo(page, cli):
    start(page, "d6", "cube")
    for value in "124":
        page.select_option("#face", label=value)  # turns that face to the front
        page.locator("#die-view canvas[tabindex]").click()
        expect(page.locator("#face-label")).to_have_value(value)
    page.keyboard.type("Hi, Jo\n")
    page.select_option("#face", label="5")
    page.fill("#icon-search", "shield")
    button(page, "shield").click()
    expect(page.locator("#face-label")).to_have_value(":shield:")

    logo = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(logo).ellipse((20, 20, 180, 180), outline=0, width=40)
    logo.save("logo.png")
    page.select_option("#face", label="6")
    drop(page, "#die-view", {"logo.png": Path("logo.png").read_bytes()})
    expect(page.locator("#face-label")).to_have_value("@logo.png")
    labels = {4: "Hi, Jo", 5: ":shield:", 6: "@logo.png"}
    faces = "".join(f'face.{value}.label = "{label}"\n' for value, label in labels.items())
    assert downloaded(page, "STL") == built(cli, f'format = 1\ndie = "d6"\n{faces}')


def test_two_logos_with_one_name_never_take_each_others_place(page, cli):
    start(page, "d6", "cube")
    files = []
    for width in ('"4"', '"7"'):
        page.select_option("#face", label="1")
        with page.expect_request("**/api/view*"):
            drop(page, "#die-view", {"logo.svg": RING.replace('"4"', width)})
        files.append(downloaded(page, "STL"))
    assert built(cli, downloaded(page, "Save design")) == files[1] != files[0]
    button(page, "Undo").click()
    assert downloaded(page, "STL") == files[0]


def test_a_saved_design_holds_its_font_and_opens_anywhere(page, browser, address, cli):
    start(page, "d8", "octahedron")
    unfold(page)
    page.set_input_files("#font-file", FONT)
    expect(page.locator("#option-font")).to_have_value(FONT.name)
    page.fill("#option-size", "18")  # still being typed
    page.reload()
    shows(page, "octahedron, 18 mm")
    stl = downloaded(page, "STL")
    assert built(cli, downloaded(page, "Save design")) == stl

    Path("plain.toml").write_text(
        f'format = 1\nname = "d8"\ndie = "d8"\nsize = 18\nfont = "{FONT.name}"'
    )
    for name in ("mine.toml", "plain.toml"):
        with browser.new_context() as elsewhere:
            other = elsewhere.new_page()
            other.goto(f"{address}#design")
            shows(other, "icosahedron")
            other.set_input_files("#open", name)
            if name == "plain.toml":
                expect(other.locator("#design-errors")).to_contain_text(f"needs {FONT.name}")
                other.set_input_files("#open", FONT)
            shows(other, "octahedron, 18 mm")
            assert downloaded(other, "STL") == stl


def test_a_second_tab_leaves_the_first_ones_work_alone(page, address):
    start(page, "d6", "cube")
    change(page, "name", "first")
    shows(page, "first")
    other = page.context.new_page()
    other.goto(f"{address}#design")
    shows(other, "first")
    change(other, "name", "second")
    shows(other, "second")
    page.reload()
    shows(page, "first")
    go(page, "Gallery")
    expect(page.locator("#kept-designs li")).to_contain_text(["second", "first"])


def test_a_refusal_marks_the_view_as_out_of_date_until_it_is_mended(page):
    start(page, "d12", "dodecahedron")
    change(page, "size", "4")
    for _ in range(2):
        expect(page.locator("#error-size")).to_contain_text(re.compile(r"use Size \d+ or more"))
        expect(page.locator("#option-size")).to_have_attribute("aria-invalid", "true")
        expect(page.locator("#stale")).to_be_visible()
        expect(page.locator("#offset")).to_be_hidden()
        page.reload()
    button(page, "Undo").click()
    expect(page.locator("#offset")).to_be_visible()
    expect(page.locator("#stale")).to_be_hidden()
    for box in ("#error-size", "#design-errors"):
        expect(page.locator(box)).to_be_empty()


def test_a_smaller_die_drops_the_faces_that_it_lacks(page):
    start(page, "d20", "icosahedron")
    relabel(page, "20", "WIN")
    page.get_by_role("radio", name="d6", exact=True).check()
    shows(page, "cube")
    expect(page.locator("#stale")).to_be_hidden()


def test_a_slow_reply_never_overwrites_a_newer_one(page):
    start(page, "d6", "cube")
    page.evaluate("""() => {  // the next view cannot be withdrawn, and its reply is held back
        const usual = fetch, held = new Promise((go) => { window.release = go });
        window.fetch = async (url, { signal, ...rest }) => {
            if (!url.includes("view")) return usual(url, rest);
            window.fetch = usual;
            const text = await (await usual(url, rest)).text();
            await held;
            return { ok: true, text: async () => { window.delivered = true; return text } };
        };
    }""")
    change(page, "size", "30")
    change(page, "size", "17")
    shows(page, "17 mm")
    page.evaluate("""async () => {
        release();
        while (!window.delivered) await new Promise((go) => setTimeout(go));
    }""")
    assert "17 mm" in page.inner_text("#summary")


def test_a_lone_draft_in_the_browser_opens_and_its_names_stay_text(page, address):
    name = "<b id=x>&amp;</b>"
    design = {"title": name, "dice": [{"die": "d6", "name": name}, {"die": "d6"}]}
    draft = json.dumps({"design": design, "chosen": 0})
    page.wait_for_selector(".shelf img")
    page.evaluate("(draft) => localStorage.draft = draft", draft)
    other = page.context.new_page()
    other.goto(address)
    expect(other.locator("#heading")).to_have_text(name)
    expect(other.locator("#dice button").first).to_have_text(name)
    assert other.locator("#x").count() == 0


def test_the_keyboard_alone_makes_a_braille_die(page):
    def tab_to(selector):
        page.wait_for_selector(selector)
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.locator(selector).first.evaluate("(node) => node === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {selector}")

    tab_to(".shelf button:nth-child(2)")
    page.keyboard.press("Enter")
    shows(page, "cube")
    tab_to("#die-view canvas[tabindex]")
    before = pixels(page)
    page.keyboard.press("ArrowLeft")
    assert (pixels(page) != before).mean() > 0.1
    tab_to("#choose-Marks :checked")
    for name in ("pips", "braille"):
        with page.expect_response("**/api/view*"):
            page.keyboard.press("ArrowRight")
        expect(page.get_by_role("radio", name=name, exact=True)).to_be_checked()
    tab_to("#download-project")
    with page.expect_download() as pending:
        page.keyboard.press("Enter")
    assert "d6-key.txt" in ZipFile(pending.value.path()).namelist()


@pytest.mark.parametrize("width", [1200, 360])
def test_the_die_stays_in_sight_and_axe_finds_nothing(page, cli, width):
    def check():
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page.set_viewport_size({"width": width, "height": 760})
    start(page, "Efron's dice", "cube")
    check()
    change(page, "depth", "99")
    expect(page.locator("#error-depth")).not_to_be_empty()
    for last in ("#option-plate", "#open"):
        page.locator(last).scroll_into_view_if_needed()
        expect(page.locator("#die-view")).to_be_in_viewport(ratio=0.95)
    check()
    for tab in ("Gallery", "Print"):
        go(page, tab)
        check()
    cli("build", "d20")
    go(page, "Test")
    page.set_input_files("#audit-file", "d20.stl")
    expect(page.locator("#audit-result .verdict")).to_contain_text("Fair")
    for way in ("A file", "Calipers", "Rolls that I kept", "Roll it now"):
        button(page, way).click()
        check()
