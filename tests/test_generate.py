"""The bookkeeping of `generate`, on a real database. A detector of dark pixels stands in for the networks."""

import shutil

import pytest
from PIL import Image, ImageOps

from kgctl import InputError, Relation, SceneGraph, SceneObject

pytest.importorskip("torch")

from pillow_heif import register_heif_opener

from kgctl.models import pipeline

register_heif_opener()


class DarkSpotDetector:
    def __init__(self):
        self.seen = []
        self.fail_after = None

    def detect(self, pictures):
        if self.fail_after is not None and len(self.seen) >= self.fail_after:
            raise KeyboardInterrupt
        self.seen += [picture.graph.image for picture in pictures]
        return [(SceneObject("0", "spot", self._box(picture), 0.9),) for picture in pictures]

    def _box(self, picture):
        dark = ImageOps.grayscale(picture.pixels).point(lambda value: 255 * (value < 128))
        scale = picture.frame[0] / picture.pixels.width
        return tuple(side * scale for side in dark.getbbox())


@pytest.fixture
def detector(monkeypatch):
    detector = DarkSpotDetector()
    monkeypatch.setattr(
        pipeline.Pipeline, "for_photographs", lambda self, name: pipeline.GraphModel(detector)
    )
    return detector


def picture(left=8, size=(64, 48), mode="RGB"):
    image = Image.new("RGB", size, "white")
    image.paste("black", (left, 8, left + 16, 24))
    return image.convert(mode)


def save(path, image=None, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (image or picture()).save(path, **options)
    return path


def lefts(kg, source="photos"):
    return {graph.image: round(graph.objects[0].box[0]) for graph in kg.graphs(source)}


def test_an_untidy_folder_is_finished_and_the_rest_are_named(kg, cli, detector, tmp_path):
    save(tmp_path / "a.jpg")
    save(tmp_path / "deeper" / "b.PNG", picture(16))
    save(tmp_path / "grey.jpg", picture(24, mode="L"))
    save(tmp_path / "gif.jpg", picture(32), format="GIF")
    save(tmp_path / "phone.HEIC", picture(40))
    clear = Image.new("RGBA", (64, 48), (0, 0, 0, 0))
    clear.paste((0, 0, 0, 255), (4, 4, 20, 20))
    save(tmp_path / "rgba.png", clear)
    deep = Image.new("I;16", (64, 48), 60_000)
    deep.paste(Image.new("I;16", (8, 8), 9000), (12, 8))
    save(tmp_path / "deep.png", deep)
    (tmp_path / "notes.txt").write_text("holiday")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "._a.jpg").write_text("a Mac's companion file")
    (tmp_path / "deeper" / "loop").symlink_to(tmp_path)
    whole = save(tmp_path / "cut.jpg", Image.effect_noise((200, 200), 60)).read_bytes()
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2])

    output = cli("generate", tmp_path).stdout

    expected = {
        "a.jpg": 8,
        "b.PNG": 16,
        "grey.jpg": 24,
        "gif.jpg": 32,
        "phone.HEIC": 40,
        "rgba.png": 4,
        "deep.png": 12,
    }
    assert lefts(kg) == expected
    assert [line.split(": ")[0].rpartition("/")[2] for line in output.splitlines() if "Skipped" in line] == [
        "cut.jpg",
        "empty.jpg",
        "notes.txt",
    ]
    assert "kgctl find spot --source photos" in output
    assert kg.source("photos").inputs == ["photos-detr", "photos-owlvit", "photos-bottom-up"]
    assert {len(graph.objects[0].merged_from) for graph in kg.graphs("photos")} == {3}


@pytest.mark.parametrize("suffix", ["jpg", "png", "heic", "tiff", "webp"])
def test_boxes_are_in_the_full_upright_picture(kg, detector, tmp_path, suffix):
    upright = Image.new("RGB", (1600, 2400) if suffix == "jpg" else (160, 240), "white")
    unit = upright.width // 10
    upright.paste("black", (unit, 2 * unit, 3 * unit, 6 * unit))
    exif = Image.Exif()
    exif[0x0112] = 6
    save(tmp_path / f"a.{suffix}", upright.transpose(Image.Transpose.ROTATE_90), exif=exif.tobytes())
    kg.generate(tmp_path, models="detr")
    (graph,) = kg.graphs("photos")
    assert graph.size == upright.size
    assert graph.objects[0].box == pytest.approx((unit, 2 * unit, 3 * unit, 6 * unit), abs=2)


def test_a_missing_picture_is_named_and_the_others_run(kg, detector, tmp_path):
    files = [
        save(tmp_path / name, picture(8 * n)) for n, name in enumerate(["x/1.png", "x/2.png", "y/3.png"])
    ]
    report = kg.generate([*files, tmp_path / "y/4.png"], models="detr")
    assert (report.generated, list(report.skipped)) == (3, [str(tmp_path / "y/4.png")])
    report = kg.generate(tmp_path, "listed", models="detr", images=["x/1.png", 3, "4.png"])
    assert (list(lefts(kg, "listed")), list(report.skipped)) == (["1.png", "3.png"], ["4.png"])


def test_a_moved_folder_is_recognised(kg, detector, tmp_path):
    save(tmp_path / "old" / "a.png")
    kg.generate(tmp_path / "old")
    (tmp_path / "old").rename(tmp_path / "new")
    shutil.copy(tmp_path / "new" / "a.png", tmp_path / "new" / "copy.png")
    save(tmp_path / "new" / "b.png", picture(16))
    detector.seen.clear()

    report = kg.generate(tmp_path / "new")

    assert (report.generated, report.already_done, set(detector.seen)) == (1, 1, {"b.png"})
    assert [graph.path for graph in kg.graphs("photos", ["copy.png"])] == [str(tmp_path / "new" / "a.png")]
    assert {source["state"] for source in kg.sources()} == {"complete"}


def test_pictures_of_one_name_are_never_confused(kg, detector, tmp_path):
    for left, folder in ((8, "a"), (16, "b"), (24, "c"), (32, "d")):
        save(tmp_path / folder / "1.png", picture(left))
    kg.generate([tmp_path / "a", tmp_path / "b"], models="detr")
    kg.generate(tmp_path / "c", models="detr")
    kg.generate(tmp_path / "d", models="detr")
    before = kg.index("photos")
    assert kg.generate(tmp_path, models="detr").generated == 0
    assert kg.index("photos") == before
    assert lefts(kg) == {"a/1.png": 8, "b/1.png": 16, "1.png": 24, "d/1.png": 32}
    assert len({entry.image for entry in before}) == 4


def test_old_boxes_are_not_tied_to_a_file_that_was_overwritten(kg, detector, tmp_path):
    path = save(tmp_path / "1.png")
    kg.generate(path, models="detr")
    save(path, picture(32))
    kg.generate(path, models="detr")
    assert {graph.objects[0].box[0]: graph.path for graph in kg.graphs("photos")} == {8: None, 32: str(path)}
    kg.generate(path, models="detr", replace=True)
    assert lefts(kg) == {"1.png": 32}


def test_photographs_meet_their_annotations(kg, detector, tmp_path):
    spot = (SceneObject("0", "spot", (8, 8, 24, 24)),)
    kg.write(
        [SceneGraph(key, (), 64, 48, objects=spot) for key in ("train/a.png", "vg:20", "coco:9")], "truth"
    )
    kg.generate(save(tmp_path / "train" / "a.png"), models="detr")
    kg.generate(save(tmp_path / "20.png", picture(9)), models="detr", ids="VG")
    kg.generate(save(tmp_path / "COCO_val2014_000000000009.png", picture(10)), models="detr", ids="coco")
    report = kg.align(["truth", "photos"], "both")
    assert (report.images, report.shared_images, report.objects) == (3, 3, 3)


def test_two_files_cannot_share_an_id(kg, detector, tmp_path):
    save(tmp_path / "a" / "7.png")
    second = save(tmp_path / "b" / "7.png", picture(16))
    report = kg.generate(tmp_path, models="detr", ids="vg")
    assert (lefts(kg), list(report.skipped)) == ({"vg:7": 8}, [str(second)])


def test_an_interrupted_run_keeps_its_work_and_resumes(kg, detector, tmp_path):
    for left in range(12):
        save(tmp_path / f"{left}.png", picture(left))
    detector.fail_after = 1
    with pytest.raises(KeyboardInterrupt):
        kg.generate(tmp_path, models="detr")
    assert [source["state"] for source in kg.sources()] == ["incomplete"]
    detector.fail_after = None
    report = kg.generate(tmp_path, models="detr")
    assert (report.generated, report.already_done, len(detector.seen)) == (4, 8, 12)
    assert kg.source("photos").state == "complete"


def test_other_options_never_mix_into_a_source(kg, detector, tmp_path):
    path = save(tmp_path / "a.png")
    (tmp_path / "words.txt").write_text("spot")
    kg.generate(path)
    for options in ({"vocabulary": tmp_path / "words.txt"}, {"models": "detr"}, {"max_objects": 3}):
        with pytest.raises(InputError, match="--replace"):
            kg.generate(path, **options)
    with pytest.raises(InputError, match="no picture"):
        kg.generate(tmp_path / "words.txt", replace=True)
    assert lefts(kg) == {"a.png": 8}
    assert kg.generate(path, vocabulary=tmp_path / "words.txt", replace=True).generated == 1


def test_annotations_are_never_overwritten(kg, detector, tmp_path):
    for name in ("vg", "coco"):
        kg.write([SceneGraph("x", objects=(SceneObject("0", "dog", (0, 0, 5, 5)),))], name)
    kg.align(["vg", "coco"], "merged")
    for name in ("vg", "merged"):
        with pytest.raises(InputError, match="not made by generate"):
            kg.generate(save(tmp_path / "a.png"), name, replace=True)
    assert [source["images"] for source in kg.sources()] == [1, 1, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--model", "yolo"], "neither a model"),
        (["--model", "objects.txt"], "not a kgctl checkpoint"),
        (["--model", "detr", "--vocabulary", "objects.txt"], "owlvit and bottom-up"),
        (["--model", "owlvit", "--vocabulary", "attributes.txt"], "add --model bottom-up"),
        (["--vocabulary", "predicates.txt"], "only predicates"),
        (["--min-score", "nan"], "between 0 and 1"),
        (["--max-objects", "0"], "at least 1"),
        (["--boxes", "vg", "--model", "detr"], "takes the place of a detector"),
        (["--boxes", "photos"], "its own input"),
        (["--boxes", "absent"], "no source 'absent'"),
    ],
)
def test_options_that_cannot_work_are_refused(kg, cli, detector, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name in ("objects", "attributes", "predicates"):
        (tmp_path / f"{name}.txt").write_text("word")
    assert message in cli("generate", save(tmp_path / "a.png"), *arguments, fails=True).stderr
    assert kg.sources() == []


def test_stored_boxes_get_relations_without_photographs(kg):
    def rider(key, animal):
        objects = (
            SceneObject("m", "man", (150, 40, 260, 300)),
            SceneObject("a", animal, (80, 150, 380, 420)),
        )
        return SceneGraph(key, objects=objects, relations=(Relation("a", "annoys", "m"),))

    kg.write([rider("1", "horse"), rider("2", "dromedary"), SceneGraph("3")], "mine")
    assert kg.generate(boxes="mine", source="related").generated == 3
    horse, dromedary, empty = kg.graphs("related")
    assert horse.objects == rider("1", "horse").objects
    assert [(r.subject, r.predicate in ("on", "ride"), r.object) for r in horse.relations] == [
        ("m", True, "a")
    ]
    assert [r.predicate != "annoys" for r in dromedary.relations] == [True]
    assert empty.relations == ()

    kg.write([rider("2", "elephant")], "mine")
    report = kg.generate(boxes="mine", source="related")
    assert (report.generated, report.already_done) == (1, 2)


def test_without_the_extra_the_commands_say_what_to_install(cli, monkeypatch):
    monkeypatch.setattr("kgctl.extras.find_spec", lambda name: None)
    for command in (["generate", "photos"], ["train", "bottom-up", "--source", "vg"]):
        assert cli(*command, fails=True).stderr.endswith("pip install 'kgctl[models]'\n")
