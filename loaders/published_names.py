"""The class names of COCO (Lin et al. 2014) and PSG (Yang et al. 2022), for files that hold only numbers."""


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


COCO_THINGS = _names(
    "person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, "
    "stop sign, parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, "
    "backpack, umbrella, handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball "
    "bat, baseball glove, skateboard, surfboard, tennis racket, bottle, wine glass, cup, fork, knife, "
    "spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot, hot dog, pizza, donut, cake, chair, "
    "couch, potted plant, bed, dining table, toilet, tv, laptop, mouse, remote, keyboard, cell phone, "
    "microwave, oven, toaster, sink, refrigerator, book, clock, vase, scissors, teddy bear, hair drier, "
    "toothbrush"
)
COCO_STUFF = _names(
    "banner, blanket, bridge, cardboard, counter, curtain, door-stuff, floor-wood, flower, fruit, gravel,"
    " house, light, mirror-stuff, net, pillow, platform, playingfield, railroad, river, road, roof, sand,"
    " sea, shelf, snow, stairs, tent, towel, wall-brick, wall-stone, wall-tile, wall-wood, water-other, "
    "window-blind, window-other, tree-merged, fence-merged, ceiling-merged, sky-other-merged, "
    "cabinet-merged, table-merged, floor-other-merged, pavement-merged, mountain-merged, grass-merged, "
    "dirt-merged, paper-merged, food-other-merged, building-other-merged, rock-merged, wall-other-merged,"
    " rug-merged"
)
PSG_PREDICATES = _names(
    "over, in front of, beside, on, in, attached to, hanging from, on back of, falling off, going down, "
    "painted on, walking on, running on, crossing, standing on, lying on, sitting on, flying over, "
    "jumping over, jumping from, wearing, holding, carrying, looking at, guiding, kissing, eating, "
    "drinking, feeding, biting, catching, picking, playing with, chasing, climbing, cleaning, playing, "
    "touching, pushing, pulling, opening, cooking, talking to, throwing, slicing, driving, riding, parked"
    " on, driving on, about to hit, kicking, swinging, entering, exiting, enclosing, leaning on"
)

_UNUSED_IDS = (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)
COCO_CATEGORIES = dict(zip((id_ for id_ in range(1, 91) if id_ not in _UNUSED_IDS), COCO_THINGS, strict=True))
