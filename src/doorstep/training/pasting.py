"""Before-and-after pairs made from real pictures, with real things pasted in or painted out.

Pasting alone would teach that the view with the seam has the object, so some pairs keep the real
object where it was photographed and put the seam in the other view.
"""

import cv2
import numpy as np

from doorstep.core.arrays import Array, Image
from doorstep.core.boxes import Box
from doorstep.core.chance import Dice
from doorstep.core.pictures import crop, difference, median, size_wh
from doorstep.datasets.photos import Kind
from doorstep.delivery.pairs import LOAD, OBJECT, PAIR_SIDE, PERSON
from doorstep.synth.items import CARRIED
from doorstep.synth.paint import clouds, colour, pattern, wrapping
from doorstep.synth.real import RealPictures, outline_mask, read_frames
from doorstep.training.cast import cast_of, holding, parcels_held, wearing
from doorstep.training.pair import Pair

_WH = (PAIR_SIDE, PAIR_SIDE)
_MAP_OF: dict[Kind, int | None] = {"parcel": OBJECT, "portable": OBJECT, "person": PERSON, "other": None}
_LEAST_CONTRAST = 7


def _at_most(figure: Array, height: int) -> Array:
    """Large figures are slow to work on, and end up small anyway."""
    step = -(-len(figure) // height)
    return np.ascontiguousarray(figure[::step, ::step])


def _opaque(figure: Array) -> Array:
    """With an alpha channel in place of its codes."""
    return np.dstack((figure[..., :3], cv2.blur(np.sign(figure[..., 3]) * np.uint8(255), (2, 2))))


class Paster:
    def __init__(self, dice: Dice, real: RealPictures) -> None:
        self.dice, self.real = dice, real

    def pair(self) -> Pair:
        dice = self.dice
        source = dice.weighted({"photo": 6, "in place": 2.2, "video": 2 if self.real.videos else 0, "plain": 0.7})
        if source == "in place":
            return self._in_place()
        pair = self._from_video() if source == "video" else Pair.of(*[self._place(source == "plain")] * 2)
        if source == "video" and dice.chance(0.65):
            return pair
        for _ in range(dice.pick((0, 0, 0, 1, 2))):
            self._paste(pair, (0, 1), self._object(), dice.scale(16, 70), self._anywhere(), None)
        disturbed = dice.chance(0.22)
        if disturbed:
            self._disturb(pair)
        spot, view = dice.normal(PAIR_SIDE / 2, dice.pick((6, 26)), 2), dice.pick((0, 1))
        story = dice.weighted(
            {
                "object": 10,
                "person": 5,
                "other": 1.7,
                "moved": 1.3,
                "head": 0.6,
                "hidden": 0.7,
                "nothing": 12 if disturbed else 1.5,
            }
        )
        if story == "object":
            side = dice.scale(14, 95) if dice.chance(0.5) else dice.uniform(30, 64)
            for n in range(dice.pick((1, 1, 1, 1, 1, 2, 3))):
                self._paste(pair, (view,), self._object(), side, spot + n * dice.normal(0, side / 4, 2), OBJECT)
        elif story == "person":
            self._person(pair, view, spot)
        elif story == "other":
            self._paste(pair, (view,), self._cutout("other"), dice.scale(32, 320), spot, None)
        elif story == "moved":
            thing, side = self._object(), dice.scale(24, 80)
            for each in (0, 1):
                self._paste(pair, (each,), thing, side, spot + dice.normal(0, side / 8, 2), None)
        elif story == "head":  # of someone who passes below the picture
            person = self._cutout("person")
            head = person[: max(4, int(len(person) * dice.uniform(0.12, 0.35)))]
            side = dice.scale(24, 90)
            self._paste(pair, (view,), head, side, spot, PERSON)
            pair.blacken(np.s_[int(max(40, spot[1] + 0.3 * side * len(head) / max(head.shape))) :, :])
        elif story == "hidden":  # It is there all along, but in one view something stands in front.
            self._paste(pair, (0, 1), self._object(), dice.scale(20, 50), spot, None)
            kind: Kind = dice.pick(("person", "other"))
            self._paste(pair, (view,), self._cutout(kind), dice.scale(120, 300), spot, _MAP_OF[kind])
        if dice.chance(0.22):
            self._person(pair, dice.pick((0, 1)), self._anywhere())
        return pair

    def visitor(self) -> Pair:
        """Someone on the move, cropped as scanning crops them, with something in their hands or nothing."""
        dice, cast = self.dice, cast_of(self.real)
        if not cast.walkers or dice.chance(0.12):
            return self._in_place(people=True)
        figure = _at_most(dice.pick(cast.walkers), 260)
        if dice.chance(0.35):
            figure = wearing(dice, figure, dice.pick(cast.walkers))
        if dice.chance(0.3):
            figure = np.dstack((figure[..., dice.permutation(3)], figure[..., 3]))
        hands = dice.weighted({"empty": 5, "own": 1.2 if cast.couriers else 0, "given": 4})
        if hands != "empty":
            figure = dice.pick(cast.couriers) if hands == "own" else holding(dice, figure, self._object())
        figure = figure[:, :: dice.side()]
        pair = self.backdrop()
        pair.holds = hands != "empty"
        # A doorbell sees them from close by, and only down to the waist.
        side = dice.uniform(70, 130) if dice.chance(0.55) else dice.uniform(130, 260)
        height = side * len(figure) / max(figure.shape)
        spot = np.array([dice.normal(64, 10), max(dice.normal(64, 6), dice.normal(8, 12) + height / 2)])
        self._paste(pair, (0,), _opaque(figure), side, spot, PERSON, load=figure[..., 3] == CARRIED)
        if side > 130 and dice.chance(0.5):
            pair.blacken(np.s_[int(dice.uniform(96, 128)) :, :])
        return pair

    def backdrop(self) -> Pair:
        """A place for a visitor, with what is not their load: a waiting parcel, a companion, a dog, a door."""
        dice = self.dice
        pair = Pair.of(*[self._place(dice.chance(0.1))] * 2)
        if not all(self.real.cutouts.values()):
            return pair
        extra, spot = dice.weighted({"none": 12, "parcel": 3, "person": 3, "other": 1, "door": 1}), self._anywhere()
        if extra == "parcel":
            self._paste(pair, (0, 1), self._object(), dice.scale(20, 60), dice.normal((64, 90), 25), None)
        elif extra == "person" and (walkers := cast_of(self.real).walkers):
            self._paste(pair, (0,), _opaque(_at_most(dice.pick(walkers), 160)), dice.scale(45, 160), spot, PERSON)
        elif extra == "other":
            self._paste(pair, (0,), self._cutout("other"), dice.scale(30, 90), spot, None)
        elif extra == "door":
            self._disturb(pair)
        return pair

    def smudged(self) -> Pair:
        """What moves at the lens and is nobody: drops, flakes, insects and leaves, mostly out of focus."""
        dice, pair = self.dice, self.backdrop()
        alpha: Array = np.zeros(_WH, np.float32)
        for _ in range(dice.integers(1, 4)):
            size = dice.scale(20, 90) * dice.uniform(0.5, 1.2, 2)
            cv2.ellipse(alpha, (tuple(dice.normal(64, 16, 2)), tuple(size), dice.uniform(0, 180)), (1,), -1)
        for start in dice.integers(PAIR_SIDE, size=(dice.pick((0, 0, 3, 10)), 2)):
            cv2.line(alpha, start.tolist(), (start + dice.normal((0, 40), 15)).astype(int).tolist(), (0.5,), 3)
        fill = cv2.blur(self._place(), (dice.pick((3, 15, 41)),) * 2) * dice.scale(0.3, 1.8)
        pair.blend(dice.pick((0, 0, 1)), fill, cv2.GaussianBlur(alpha, (0, 0), dice.scale(1, 8)) * dice.uniform(0.6, 1))
        return pair

    def _place(self, plain: bool = False) -> Image:
        if plain or not self.real.photos:
            tilt = cv2.getRotationMatrix2D((0, 0), self.dice.uniform(0, 180), self.dice.scale(0.6, 2))
            return cv2.warpAffine(pattern(self.dice), tilt, _WH, borderMode=cv2.BORDER_WRAP)
        image = self.real.image(self.dice.pick(self.real.scenery if self.dice.chance(0.7) else self.real.photos))
        return crop(image, self._window(image), PAIR_SIDE)

    def _window(self, image: Image, least: float = 56) -> Box:
        side = self.dice.scale(min(least, *size_wh(image)), min(size_wh(image)) + 1e-6)
        left, top = self.dice.uniform(0, np.maximum(np.array(size_wh(image)) - side, 0))
        return Box.from_xywh(left, top, side, side)

    def _anywhere(self) -> Array:
        return self.dice.uniform(0, PAIR_SIDE, 2)

    def _from_video(self) -> Pair:
        """Two moments of a real video, where they differ most. Whoever is in them is not labelled."""
        frames, views = read_frames(self.dice.pick(self.real.videos)), []
        for middle in self.dice.integers(len(frames), size=2):
            step = self.dice.pick((0, 0, 1, 2))
            views.append([frames[i] for i in np.clip(middle + step * np.arange(-1, 2), 0, len(frames) - 1)])
        change = difference(views[0][1], views[1][1])
        windows = [self._window(change, 32) for _ in range(4)]
        window = max(windows, key=lambda box: change[box.padded(-box.side / 4).slices].mean())
        pair = Pair.of(*(median([crop(each, window, PAIR_SIDE) for each in view]) for view in views))
        pair.known[:, PERSON] = False
        return pair

    def _in_place(self, people: bool = False) -> Pair:
        dice = self.dice
        photo = dice.pick((self.real.with_person_and_parcel if people else []) or self.real.photos)
        things = [each for each in photo.things if each.outline]
        image = self.real.image(photo)
        small = [each for each in things if 36 < each.box.side < 0.7 * min(size_wh(image))]
        if people:
            small = [each for each in things if each.kind == "person" and each.box.side > 60]
        if not small:
            return self.pair()
        thing = dice.pick(small)
        side = thing.box.side * (dice.scale(1.5, 3.5) if thing.kind in ("parcel", "portable") else dice.scale(0.8, 2.5))
        if people:
            side = thing.box.side * dice.uniform(0.9, 1.5)
        side = min(side, 1.15 * min(size_wh(image)))
        window = Box.square(tuple(thing.box.centre + dice.normal(0, side / 12, 2)), side)
        present, inside = (crop(each, window, PAIR_SIDE) for each in (image, np.full(image.shape[:2], 255, np.uint8)))
        # What someone holds goes with them, and is part of them.
        touching = [each for each in things if each.box.overlap(thing.box) > 0.4 and _MAP_OF[each.kind] is not None]
        group = touching if any(each.kind == "person" for each in touching) else [thing]
        target = PERSON if any(each.kind == "person" for each in group) else _MAP_OF[thing.kind]
        mask = crop(np.max([outline_mask(each, image.shape) for each in group], axis=0), window, PAIR_SIDE)
        hole = cv2.dilate(mask, np.ones((7, 7), np.uint8))
        coarse, gap = [cv2.resize(each, (32, 32), interpolation=cv2.INTER_AREA) for each in (present, hole | ~inside)]
        grain = self._place().astype(np.float32)
        fill = cv2.resize(cv2.inpaint(coarse, gap, 2, cv2.INPAINT_TELEA), _WH) + dice.uniform(0, 0.5) * (
            grain - cv2.blur(grain, (9, 9))
        )
        pair = Pair.of(present, present)
        pair.blend(1, fill, cv2.blur(hole & inside, (5, 5)) / 255)
        if target is not None:
            pair.maps[0, target] = mask / 255
        holdings = [parcels_held(photo, each) for each in group if each.kind == "person"]
        for parcel in (parcel for held in holdings for parcel in held or ()):
            outline = crop(outline_mask(parcel, image.shape), window, PAIR_SIDE)
            pair.maps[0, LOAD] = np.maximum(pair.maps[0, LOAD], outline / 255)
        pair.holds = any(holdings) if holdings else None
        if holdings and not any(holdings):  # A bag that touches them may be in their hand, or on their back.
            pair.known[0, LOAD] = all(each.kind == "person" for each in group)
        return pair

    def _cutout(self, kind: Kind) -> Array:
        return self.dice.pick(self.real.cutouts[kind]).bgra[:, :: self.dice.side()]

    def _object(self) -> Array:
        """A real parcel or bag, as it is, dyed, or filled with another material."""
        dice = self.dice
        if dice.chance(0.25):
            return self._bundle()
        bgra = self._cutout("parcel" if dice.chance(0.7) else "portable")
        if min(bgra.shape[:2]) * 3.5 < max(bgra.shape[:2]) or bgra[..., 3].mean() < 110:
            return self._object()
        bgra = cv2.resize(bgra, (96, int(np.clip(96 * bgra.shape[0] / bgra.shape[1] * dice.scale(0.7, 1.4), 30, 200))))
        look = dice.weighted({"own": 5, "dyed": 3, "print": 1, "material": 1.2})
        if look != "own":
            grey = bgra[..., :3].mean(axis=2, keepdims=True)
            shading = (grey / (grey.mean() + 1)) ** dice.uniform(0.3, 1)
            material: Array = colour(dice) * 255
            if look == "print":
                material = cv2.resize(wrapping(dice, colour(dice)), size_wh(bgra))
            elif look == "material":
                material = cv2.resize(self._place(), size_wh(bgra)) * dice.uniform(0.25, 1)
            bgra[..., :3] = (material * shading).clip(0, 255)
        return bgra

    def _bundle(self) -> Array:
        """A soft bag or a backpack: a lumpy shape with straps, cut from the real cloth of someone's clothes."""
        dice, person = self.dice, self._cutout("person")
        height, width = person.shape[:2]
        top = int(height * dice.uniform(0.25, 0.45))
        cloth = cv2.resize(person[top : top + max(2, height // 3), width // 4 : 1 + 3 * width // 4, :3], (96, 96))
        cloth = cv2.convertScaleAbs(np.rot90(cloth, dice.pick(range(4))), alpha=dice.pick((0.25, 0.5, 1)))
        angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)
        ring = np.stack((np.cos(angles), np.sin(angles)), axis=1)
        outline = (
            np.sign(ring)
            * np.abs(ring) ** dice.uniform(0.3, 1)
            * dice.uniform(26, 42, 2)
            * dice.normal(1, 0.07, (14, 1))
        )
        alpha = cv2.fillPoly(np.zeros((96, 96), np.uint8), [(48 + outline).astype(np.int32)], (255,))
        for _ in range(dice.integers(3)):
            strap = (tuple(48 + 0.9 * dice.pick(list(outline))), tuple(dice.uniform(10, 30, 2)), dice.uniform(0, 180))
            cv2.ellipse(alpha, strap, (255,), 2)
        if dice.chance(0.4):  # a buckle, a zip or a badge
            start, end = dice.integers(25, 70, (2, 2)).tolist()
            cv2.line(cloth, start, end, (colour(dice) * 255).tolist(), dice.pick((1, 2, 4)))
        return cv2.merge((cloth, alpha))

    def _person(self, pair: Pair, view: int, spot: Array) -> None:
        """Someone in one view: whole or in part, near or far, perhaps with a parcel, perhaps in both views."""
        dice, person = self.dice, self._cutout("person").copy()
        if dice.chance(0.2):  # behind furniture
            person = person[: int(len(person) * dice.uniform(0.4, 0.8))]
        elif dice.chance(0.08):  # lying down, or seen from above
            person = np.ascontiguousarray(np.rot90(person[int(len(person) * dice.uniform(0, 0.5)) :]))
        if dice.chance(0.2):
            person[..., :3] = person[..., :3] * dice.uniform(0.15, 0.6)
        side = dice.scale(34, 130) if dice.chance(0.7) else dice.scale(130, 380)
        spot = spot + dice.uniform(-0.5, 0.5, 2) * size_wh(person) / max(person.shape) * side * (side > 100)
        self._paste(pair, (view,), person, side, spot, PERSON, smear=dice.chance(0.2))
        pair.known[:, LOAD] = False  # These people's own loads aren't labelled.
        if dice.chance(0.2):
            held = spot + dice.normal(0, side / 14, 2)
            self._paste(pair, (view,), self._object(), side * dice.uniform(0.2, 0.35), held, PERSON)
        if dice.chance(0.25):
            self._paste(pair, (1 - view,), person, side, spot + dice.normal(0, side / 8, 2), PERSON)

    def _paste(
        self,
        pair: Pair,
        views: tuple[int, ...],
        bgra: Array,
        side: float,
        spot: Array,
        target: int | None,
        smear: bool = False,
        load: Array | None = None,
    ) -> None:
        dice = self.dice
        scale = side / max(bgra.shape[:2])
        if scale < 0.6:
            bgra = cv2.resize(
                bgra, tuple(max(2, round(each * scale)) for each in size_wh(bgra)), interpolation=cv2.INTER_AREA
            )
            scale = 1.0
        middle = np.array(size_wh(bgra)) / 2
        warp = cv2.getRotationMatrix2D(tuple(middle), dice.normal(0, 9), scale)
        warp[:, 2] += spot - middle
        alpha = cv2.warpAffine(np.ascontiguousarray(bgra[..., 3]), warp, _WH).astype(np.float32) / 255
        sprite = cv2.warpAffine(np.ascontiguousarray(bgra[..., :3]), warp, _WH, borderMode=cv2.BORDER_REPLICATE)
        if smear:  # What a median leaves of someone who walks slowly.
            alpha *= np.roll(alpha, dice.normal(0, side / 10, 2).astype(int), (0, 1))
        mask = (alpha > 0.5).view(np.uint8)
        if not mask.any():
            return
        ground, own = (np.array(cv2.mean(each, mask)[:3]) + 5 for each in (pair.views[views[0]], sprite))
        held = None if load is None else cv2.warpAffine(cv2.resize(load.astype(np.float32), size_wh(bgra)), warp, _WH)
        pull = dice.uniform(0.6, 1) if load is None and dice.chance(0.2) else dice.uniform(0, 0.4)
        sprite = cv2.transform(sprite, np.diag((ground / own).clip(0.2, 2.5) ** pull))
        cast = np.array([[1, 0, dice.normal(0, side / 12)], [0, 1, abs(dice.normal(0, side / 14))]])
        shadow = cv2.GaussianBlur(cv2.warpAffine(alpha, cast, _WH), (0, 0), dice.uniform(0.6, 4)) * dice.uniform(0, 0.6)
        for view in views:
            contrast = cv2.mean(difference(pair.views[view], sprite), mask)[0]
            pair.blend(view, np.zeros(3), shadow)
            pair.blend(view, sprite, alpha)
            pair.maps[view] *= 1 - alpha
            if target is not None:
                pair.maps[view, target] += alpha
                pair.known[view, target] &= contrast > _LEAST_CONTRAST
            if held is not None:
                pair.maps[view, LOAD] = held

    def _disturb(self, pair: Pair) -> None:
        """A door opens, furniture shifts, leaves blow about, or something covers the lens."""
        dice, view = self.dice, self.dice.pick((0, 1))
        image, cause = pair.views[view], dice.pick(("door", "shift", "shift", "wind", "covered"))
        if cause == "covered":
            pair.views[view] = cv2.blur(self._place(), (dice.pick((1, 5, 15)),) * 2)
            return
        region: Array = np.zeros(_WH, np.float32)
        if cause == "door":
            size = (dice.scale(5, 90), dice.uniform(130, 300))
            corners = cv2.boxPoints((tuple(self._anywhere()), size, dice.normal(dice.pick((0, 0, 90)), 10)))
            cv2.fillPoly(region, [corners.astype(np.int32)], (1,))
            pair.blend(view, self._place(dice.chance(0.3)) * dice.uniform(0.3, 1), region)
            return
        x, y = np.meshgrid(*[np.arange(PAIR_SIDE, dtype=np.float32)] * 2)
        cv2.ellipse(
            region, (tuple(dice.normal(64, 14, 2)), tuple(dice.uniform(30, 110, 2)), dice.uniform(0, 180)), (1,), -1
        )
        region = cv2.blur(region, (15, 15))
        dx, dy = (region * (clouds(dice, _WH, 12) * 3 if cause == "wind" else dice.normal(0, 4)) for _ in range(2))
        pair.views[view] = cv2.remap(image, x + dx, y + dy, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
