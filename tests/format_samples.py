"""One picture, 500 by 375, of a man riding a horse, written by hand in each format's own frame."""

import json

import h5py
import numpy as np
from PIL import Image

from kgctl.checking import check_graph
from kgctl.loaders import formats
from kgctl.loaders.photo_folder import PhotoFolder
from kgctl.loaders.reading import Reading

MAN, HORSE = (125, 75, 250, 300), (100, 150, 400, 375)

IMAGE_DATA = [{"image_id": 7, "width": 500, "height": 375, "coco_id": 42, "flickr_id": None}]
VG_MAN = {"object_id": 11, "x": 125, "y": 75, "w": 125, "h": 225, "names": ["man"], "synsets": ["man.n.01"]}
VG_HORSE = {"object_id": 12, "x": 100, "y": 150, "w": 300, "h": 225, "name": "horse", "synsets": []}
COCO = {
    "images": [{"id": 1, "file_name": "ride.jpg", "width": 500, "height": 375}],
    "categories": [{"id": 0, "name": "man"}, {"id": 5, "name": "horse"}],
    "annotations": [
        {"id": 0, "image_id": 1, "category_id": 0, "bbox": [125, 75, 125, 225]},
        {"id": 1, "image_id": 1, "category_id": 5, "bbox": [100, 150, 300, 225]},
    ],
}
OPEN_IMAGES_HEADER = (
    "ImageID,LabelName1,LabelName2,XMin1,XMax1,YMin1,YMax1,XMin2,XMax2,YMin2,YMax2,RelationshipLabel\n"
)
YOLO_ROWS = "0 0.375 0.5 0.25 0.6\n1 0.5 0.7 0.6 0.6\n"
PHOTO = Image.new("RGB", (500, 375))


def voc(name="ride.jpg", man="", horse="", rest=""):
    def element(label, box, more):
        sides = "".join(f"<{s}>{v}</{s}>" for s, v in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
        return f"<object><name>{label}</name><bndbox>{sides}</bndbox>{more}</object>\n"

    return (
        f"<annotation>\n<filename>{name}</filename>\n<size><width>500</width><height>375</height></size>\n"
        f"{element('man', MAN, man)}{element('horse', HORSE, horse)}{rest}</annotation>\n"
    )


# Each sample's first file holds the annotations.
SAMPLES = {
    "native": {
        "graphs.jsonl": json.dumps(
            {
                "image": "ride.jpg",
                "width": 500,
                "height": 375,
                "objects": [{"label": "man", "box": MAN}, {"label": "horse", "box": HORSE}],
                "relations": [{"subject": 0, "predicate": "riding", "object": 1}],
            }
        )
        + "\n"
    },
    "vg": {
        "scene_graphs.json": [
            {
                "relationships": [{"predicate": "riding", "subject_id": 11, "object_id": 12}],
                "image_id": 7,
                "objects": [VG_MAN, VG_HORSE],
            }
        ],
        "image_data.json": IMAGE_DATA,
    },
    "vg relationships": {
        "relationships.json": [
            {"relationships": [{"predicate": "riding", "subject": VG_MAN, "object": VG_HORSE}], "image_id": 7}
        ],
        "image_data.json": IMAGE_DATA,
    },
    "gqa": {
        "val_sceneGraphs.json": {
            "7": {
                "width": 500,
                "objects": {
                    "11": {
                        **{"name": "man", "x": 125, "y": 75, "w": 125, "h": 225, "attributes": ["tall"]},
                        "relations": [{"object": "12", "name": "riding"}],
                    },
                    "12": {"name": "horse", "x": 100, "y": 150, "w": 300, "h": 225, "relations": []},
                },
                "height": 375,
            }
        }
    },
    "vrd": {
        "annotations_train.json": {
            "ride.jpg": [
                {
                    "predicate": 0,
                    "subject": {"category": 0, "bbox": [75, 300, 125, 250]},
                    "object": {"category": 1, "bbox": [150, 375, 100, 400]},
                }
            ]
        },
        "objects.json": ["man", "horse", "hat"],
        "predicates.json": ["riding", "above"],
        "train_image_metadata.json": {"ride.jpg": {"width": 500, "height": 375}},
    },
    "vg150": {
        "VG-SGG.h5": {
            "boxes_1024": [[384, 384, 256, 460.8], [512, 537.6, 614.4, 460.8]],
            "labels": [[1], [2]],
            "relationships": [[0, 1]],
            "predicates": [[1]],
            **{
                "img_to_first_box": [0],
                "img_to_last_box": [1],
                "img_to_first_rel": [0],
                "img_to_last_rel": [0],
            },
        },
        "VG-SGG-dicts.json": {
            "idx_to_label": {1: "man", 2: "horse", 3: "hat"},
            "idx_to_predicate": {1: "riding"},
        },
        "image_data.json": IMAGE_DATA,
    },
    "sgb": {
        "custom_prediction.json": {
            "0": {
                "bbox": [[200, 120, 400, 480], [160, 240, 640, 600]],
                "bbox_labels": [1, 2],
                "bbox_scores": [0.9, 0.8],
                "rel_pairs": [[0, 1]],
                "rel_labels": [1],
                "rel_scores": [0.7],
            }
        },
        "custom_data_info.json": {
            "idx_to_files": ["/elsewhere/custom_images/ride.jpg"],
            "ind_to_classes": ["__background__", "man", "horse"],
            "ind_to_predicates": ["__background__", "riding"],
        },
        "ride.jpg": PHOTO,
    },
    "coco": {
        "instances.json": {
            **COCO,
            "rel_categories": [{"id": 0, "name": "riding"}],
            "rel_annotations": [{"id": 0, "image_id": 1, "subject_id": 0, "predicate_id": 0, "object_id": 1}],
        }
    },
    "coco-results": {
        "results.json": [
            {"image_id": 1, "category_id": 0, "bbox": [125, 75, 125, 225], "score": 0.9},
            {"image_id": 1, "category_id": 5, "bbox": [100, 150, 300, 225], "score": 0.8},
        ],
        "instances.json": {**COCO, "annotations": [{"image_id": 1, "category_id": 0, "bbox": [0, 0, 9, 9]}]},
    },
    "psg": {
        "psg.json": {
            "data": [
                {
                    **{"image_id": "7", "coco_image_id": "42", "file_name": "train2017/000000000042.jpg"},
                    **{"width": 500, "height": 375, "relations": [[0, 1, 0]]},
                    "annotations": [
                        {"bbox": MAN, "bbox_mode": 0, "category_id": 0},
                        {"bbox": HORSE, "bbox_mode": 0, "category_id": 1},
                    ],
                }
            ],
            "thing_classes": ["man"],
            "stuff_classes": ["horse-other-merged", "sky"],
            "predicate_classes": ["riding"],
        }
    },
    "open-images": {
        "validation-vrd.csv": OPEN_IMAGES_HEADER
        + "ride,/m/1,/m/2,0.25,0.5,0.2,0.8,0.2,0.8,0.4,1.0,riding\n"
        + "ride,/m/1,/m/3,0.25,0.5,0.2,0.8,0.25,0.5,0.2,0.8,is\n",
        "classes-vrd.csv": "/m/1,man\n/m/2,horse\n",
        "attributes-description.csv": "/m/3,(made of)Leather\n",
        "ride.jpg": PHOTO,
    },
    "voc": {"Annotations/ride.xml": voc(), "ImageSets/Main/train.txt": "ride\n"},
    "voc bottom-up": {
        "7.xml": voc(
            "7.jpg",
            "<object_id>11</object_id><attribute>tall</attribute>",
            "<object_id>12</object_id>",
            "<source><coco_id>42</coco_id><flickr_id>None</flickr_id></source>\n<relation>"
            "<subject_id>11</subject_id><object_id>12</object_id><predicate>riding</predicate></relation>\n",
        )
    },
    "yolo": {
        "labels/train/ride.txt": YOLO_ROWS,
        "data.yaml": "train: images/train\nnames:\n  0: man\n  1: horse\n  2: hat\n",
        "images/train/ride.jpg": PHOTO,
    },
}


def save(folder, files):
    """Write text, JSON, HDF5 and photographs by their names, and return the first file's path."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_text(content, encoding="utf-8")
        elif isinstance(content, Image.Image):
            content.save(path)
        elif name.endswith(".h5"):
            with h5py.File(path, "w") as file:
                file.update({key: np.array(values) for key, values in content.items()})
        else:
            path.write_text(json.dumps(content, indent=1))
    return folder / next(iter(files))


def read(*paths, format=None, ids=None, photos=None):
    """The checked graphs that an ingest would store, and what it would report as skipped."""
    reading = Reading(paths, ids, photos=photos and PhotoFolder(photos))
    graphs = [
        check_graph(item.graph, item.place, reading.skipped) for item in formats.read_all(reading, format)
    ]
    return graphs, dict(+reading.skipped)


def triples(graph):
    label = {item.id: item.label for item in graph.objects}
    return [(label[link.subject], link.predicate, label[link.object]) for link in graph.relations]
