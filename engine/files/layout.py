"""The keys and types of the world file and of the MDP export. The readers and the JSON Schemas both come from these."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from engine.files.opened import SavedRun
from engine.limits import MAX_REWARD
from engine.world.layers import MAX_WIND
from engine.world.rules import Action, Position, Probability, Reward, Rewards, Rules, Teleport
from engine.world.world import LETTERS, MAX_SIDE

WORLD_FORMAT = "gridworld-studio/world"
WORLD_VERSION = 1
MDP_FORMAT = "gridworld-studio/mdp"
MDP_VERSION = 1

WIND_PATTERN = "^(" + "|".join(f"{letter}{{1,{MAX_WIND}}}" for letter in (r"\^", ">", "v", "<")) + ")$"
FENCE_PATTERN = "^[>v<^]{0,4}$"


def _schema(**keywords: Any) -> Meta:
    """A rule that the reader checks itself, to give a better message."""
    return Meta(extra_json_schema=keywords)


type Side[T] = Annotated[list[T], Meta(min_length=1, max_length=MAX_SIDE)]
MapRow = Annotated[str, _schema(pattern=f"^[{LETTERS}]{{1,{MAX_SIDE}}}$")]
Noise = Annotated[float, Meta(ge=0, le=MAX_REWARD)]
Wind = Annotated[str, _schema(pattern=WIND_PATTERN)]
PolicyCell = Action | dict[Action, Probability]
Fence = Annotated[str, _schema(pattern=FENCE_PATTERN)]
Index = Annotated[int, Meta(ge=0)]


class Layers(Struct, forbid_unknown_fields=True):
    """Grids of the map's shape. Null means that a cell is not painted."""

    reward: Side[Side[Reward | None]] | None = None
    noise: Side[Side[Noise | None]] | None = None
    slip: Side[Side[Probability | None]] | None = None
    wind: Side[Side[Wind | None]] | None = None
    policy: Side[Side[PolicyCell | None]] | None = None
    fence: Side[Side[Fence | None]] | None = None
    actions: Side[Side[tuple[Action, ...] | None]] | None = None


class PairOutcomes(Struct, forbid_unknown_fields=True, rename={"source": "from", "branches": "to"}):
    """The whole p(s', r | s, a) of one pair, as [probability, cell, reward]. A null cell ends the episode."""

    source: Position
    action: Action
    branches: Annotated[list[tuple[Probability, Position | None, Reward]], Meta(min_length=1)]


class WorldFile(Struct, forbid_unknown_fields=True):
    """A Gridworld Studio world. Cells are [row, column], from 0 at the top left."""

    format: Annotated[str, _schema(const=WORLD_FORMAT)]
    version: Annotated[int, _schema(const=WORLD_VERSION)]
    gamma: Probability
    map: Side[MapRow]
    name: str = ""
    notes: str = ""
    rules: Rules = field(default_factory=Rules)
    rewards: Rewards = field(default_factory=Rewards)
    layers: Layers = field(default_factory=Layers)
    teleports: tuple[Teleport, ...] = ()
    outcomes: tuple[PairOutcomes, ...] = ()
    run: SavedRun | None = None


Transition = tuple[Annotated[float, Meta(gt=0, le=1)], Index, float, bool]


class MdpFile(Struct, forbid_unknown_fields=True):
    """A finite MDP. P[s][a] is a list of [probability, next_state, reward, terminated]."""

    format: Annotated[str, _schema(const=MDP_FORMAT)]
    version: Annotated[int, _schema(const=MDP_VERSION)]
    gamma: Probability
    shape: tuple[Index, Index]
    actions: tuple[Action, ...]
    states: list[Position | None]
    start: list[Probability]
    terminal: list[Index]
    P: list[list[list[Transition]]]
    world: WorldFile
    allowed: list[list[bool]] | None = None
    taken: list[tuple[Position, ...]] | None = None
