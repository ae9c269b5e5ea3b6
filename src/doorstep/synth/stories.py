"""What happens in a scene. Every class shares its walks, pauses and stoops, so only the parcel tells them apart."""

from collections.abc import Callable

from doorstep.synth.geometry import UP, bearing, vector
from doorstep.synth.loads import gadget
from doorstep.synth.script import Actor, Place
from doorstep.synth.stage import Stage

Story = Callable[[Stage], None]
STORIES: dict[str, Story] = {}
WEIGHTS: dict[str, float] = {}


def _story(weight: float) -> Callable[[Story], Story]:
    """A story of weight 0 is rendered only when it is asked for by name."""

    def register(story: Story) -> Story:
        STORIES[story.__name__], WEIGHTS[story.__name__] = story, weight
        return story

    return register


def _dawdle(stage: Stage, actor: Actor, probability: float) -> None:
    """Ring, gesture, look about, stoop for nothing, or peer into the lens."""
    dice = stage.dice
    patience = 1.0 if dice.chance(0.1) and probability < 0.9 else 0.45
    while dice.chance(probability):
        probability *= patience
        habit = dice.weighted({"ring": 2, "gesture": 3, "stand": 2, "stoop": 1, "step": 2, "peer": 1.5})
        if habit == "peer" and stage.camera.view == "doorbell":
            actor.walk(vector(dice.normal(0, 0.25), 0, dice.uniform(0.4, 0.8)))
            actor.face(stage.camera.eye)
            actor.pose(dice.uniform(0, 0.4), dice.uniform(0, 0.3))
            actor.wait(dice.uniform(0.5, 2))
            actor.rise()
        elif habit == "ring":
            bell = stage.camera.eye - 0.15 * UP if stage.camera.view == "doorbell" else stage.spot + 1.2 * UP
            actor.touch(bell, dice.uniform(0.5, 1.2))
        elif habit == "stoop":
            actor.stoop(dice.uniform(0.1, 0.7))
            actor.wait(dice.uniform(0.3, 2.5))
            actor.rise()
        elif habit == "step":
            actor.walk(actor.position + 0.6 * bearing(dice.normal(0, 1.2)), backwards=dice.chance(0.5))
            actor.wait(dice.uniform(0.3, 1.5))
        else:
            actor.wait(dice.uniform(0.6, 2.5), stage.gesture() if habit == "gesture" else None)


def _arrive(stage: Stage, time_s: float = 0.0, resident: float = 0.08) -> Actor:
    return stage.enter(stage.door if stage.dice.chance(resident) else stage.street, time_s)


def _deliver(stage: Stage, beside: tuple[float, ...] = (0.0,), linger_s: float = 0.0) -> Actor:
    actor = _arrive(stage)
    parcels = [stage.carried_by(actor) for _ in beside]
    for parcel, offset in zip(parcels, beside, strict=True):
        place = stage.place(offset)
        actor.approach(place.position)
        stage.events.append(("delivery", actor.put(parcel, place), parcel))
    if linger_s:
        actor.wait(linger_s, motionless=True)
    _dawdle(stage, actor, 0.55)
    stage.leave(actor)
    return actor


def _collect(stage: Stage, time_s: float = 0.0) -> None:
    parcel = stage.props[0] if stage.props else stage.prop(stage.place())
    actor = _arrive(stage, time_s, resident=0.2)
    actor.approach(stage.spot, 0.7)
    _dawdle(stage, actor, 0.4)
    actor.approach(stage.spot)
    stage.events.append(("pickup", actor.take(parcel), parcel))
    _dawdle(stage, actor, 0.15)
    stage.leave(actor)


def _call(stage: Stage, actor: Actor) -> None:
    actor.approach(stage.spot, stage.dice.uniform(0.4, 0.9))
    _dawdle(stage, actor, 0.95)
    stage.leave(actor)


@_story(20)
def delivery(stage: Stage) -> None:
    _deliver(stage)


@_story(2.5)
def tossed(stage: Stage) -> None:
    actor = stage.enter(stage.street)
    parcel = stage.carried_by(actor)
    actor.approach(stage.spot, stage.dice.uniform(1, 2))
    stage.events.append(("delivery", actor.toss(parcel, stage.place()), parcel))
    stage.leave(actor)


@_story(1)
def two_parcels(stage: Stage) -> None:
    _deliver(stage, beside=(0.0, stage.dice.side() * stage.dice.uniform(0.9, 1.3)))


@_story(1)
def delivers_and_stands(stage: Stage) -> None:
    _deliver(stage, linger_s=stage.dice.uniform(4, 10))


@_story(0)
def delivers_and_stands_a_minute(stage: Stage) -> None:
    _deliver(stage, linger_s=60)


@_story(0)
def second_parcel(stage: Stage) -> None:
    """Beside one that is waiting."""
    stage.prop(stage.place(stage.dice.side() * stage.dice.uniform(0.4, 0.6)))
    _deliver(stage)


@_story(0)
def two_visitors(stage: Stage) -> None:
    """One of them delivers."""
    _deliver(stage)
    companion = stage.enter(stage.way_out(), stage.dice.uniform(0, 1.5))
    companion.approach(stage.spot + vector(stage.dice.side() * 0.8, 0, 0.4))
    _dawdle(stage, companion, 0.95)
    stage.leave(companion)


@_story(22)
def pickup(stage: Stage) -> None:
    _collect(stage)


@_story(1)
def delivery_then_pickup(stage: Stage) -> None:
    _collect(stage, _deliver(stage).time_s + stage.dice.uniform(5, 7))
    for actor in stage.actors:  # A parcel is delivered only once its carrier has gone.
        actor.waits_in_view = False


@_story(7)
def rings(stage: Stage) -> None:
    _call(stage, _arrive(stage))


@_story(2)
def holds_tablet(stage: Stage) -> None:
    stage.carried_by(actor := _arrive(stage), gadget(stage.dice))
    _call(stage, actor)


@_story(5)
def nobody_home(stage: Stage) -> None:
    """The courier takes the parcel away again."""
    stage.carried_by(actor := _arrive(stage))
    _call(stage, actor)


@_story(5)
def goes_in_or_out(stage: Stage) -> None:
    start, end = (stage.street, stage.door)[:: stage.dice.side()]
    actor = stage.enter(start)
    if stage.dice.chance(0.6):
        stage.carried_by(actor)
    actor.approach(stage.spot)
    _dawdle(stage, actor, 0.4)
    actor.walk(end)


@_story(3)
def walks_past(stage: Stage) -> None:
    """To the neighbour's, with a parcel or without."""
    middle, angle = (stage.spot * (1, 0, 1) + vector(0, 0, stage.dice.uniform(0, 3)), stage.dice.normal(1.57, 0.4))
    start, end = (stage.way_out(middle, angle), stage.way_out(middle, angle + 3.14))[:: stage.dice.side()]
    actor = stage.enter(start)
    if stage.dice.chance(0.6):
        stage.carried_by(actor)
    actor.walk(end)


@_story(4)
def puts_down_and_takes_up(stage: Stage) -> None:
    """A resident who needs both hands for the keys."""
    bags = stage.carried_by(actor := _arrive(stage))
    actor.approach(stage.spot)
    actor.put(bags, stage.place())
    actor.touch(stage.spot + UP, stage.dice.uniform(1, 4))
    actor.take(bags)
    if stage.dice.chance(0.5) and stage.camera.sees(stage.spot):
        actor.walk(stage.door)
    else:
        stage.leave(actor)


@_story(8)
def crouches(stage: Stage) -> None:
    """To tie a shoe, to pet a dog, or to read the label of a parcel that stays."""
    actor, reason = _arrive(stage), stage.dice.pick(("shoe", "shoe", "dog", "label"))
    if reason == "dog":
        stage.wants.add("pet")
    elif reason == "label":
        stage.prop(stage.place())
    actor.approach(stage.spot)
    actor.stoop(stage.dice.uniform(0, 0.4))
    actor.touch(stage.spot + 0.15 * UP, stage.dice.scale(0.2, 4))
    actor.rise()
    _dawdle(stage, actor, 0.45)
    stage.leave(actor)


@_story(1.5)
def nudges_parcel(stage: Stage) -> None:
    parcel, actor = stage.prop(stage.place()), _arrive(stage)
    actor.approach(stage.spot)
    actor.take(parcel)
    actor.put(parcel, Place(stage.place(stage.dice.normal(0, 0.1)).position, stage.dice.normal(0, 1)))
    stage.leave(actor)


@_story(3)
def keeps_still(stage: Stage) -> None:
    """Stands, sits or squats without moving, and may be there when the video starts or ends."""
    dice, actor = stage.dice, _arrive(stage)
    actor.approach(stage.spot, 0.3)
    actor.pose(*dice.pick(((0, 0), (0.1, 0.7), (0.7, 1.0), (1.2, 0.9))))
    actor.wait(dice.uniform(4, 9), motionless=True)
    actor.stays = dice.chance(0.4)
    if not actor.stays:
        actor.rise()
        stage.leave(actor)


@_story(2.5)
def animal(stage: Stage) -> None:
    stage.wants.add("pet")


@_story(2)
def traffic(stage: Stage) -> None:
    stage.wants.add("car")


@_story(1.5)
def crowd(stage: Stage) -> None:
    stage.wants.add("crowd")


@_story(2)
def weather(stage: Stage) -> None:
    stage.wants.add("weather")


@_story(0)
def bumped_camera(stage: Stage) -> None:
    stage.wants.add("bump")
