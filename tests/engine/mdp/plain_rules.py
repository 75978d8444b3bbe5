"""A slow, plain reading of docs/worlds.md, which shares no code with the compiler."""

from collections import Counter

import numpy as np

from engine.world.layers import wind_text

WAYS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1), "stay": (0, 0)}
WAYS |= {f"{a}-{b}": (WAYS[a][0], WAYS[b][1]) for a in ("up", "down") for b in ("left", "right")}
WINDS = dict(zip("^>v<", WAYS.values(), strict=False))


class PlainRules:
    def __init__(self, world):
        self.world, self.rules = world, world.rules
        self.letter = {cell: world.letters()[cell[0]][cell[1]] for cell in np.ndindex(world.shape)}

    def painted(self, layer, cell, otherwise):
        value = self.world.layer(layer)[cell]
        return otherwise if np.isnan(value) else value

    def ends(self, cell):
        return self.letter[cell] == "H" or (self.letter[cell] == "G" and self.rules.goal_ends)

    def pays(self, cell, extra=0.0):
        """(chance, reward)"""
        kind = {"G": "goal", "X": "forbidden", "H": "hole", "C": "cliff"}.get(self.letter[cell], "floor")
        reward, noise = self.painted("reward", cell, getattr(self.world.rewards, kind)), self.painted("noise", cell, 0)
        return [(0.5, reward + extra - noise), (0.5, reward + extra + noise)]

    def moves(self, cell, action):
        """(chance, move)"""
        down, right = chosen = WAYS[action]
        every = [WAYS[each] for each in self.rules.actions if each != "stay"]
        others = [each for each in every if each != chosen]
        slips = {"sideways": [(right, down and -down), (right and -right, down)], "other": others, "any": every}
        slips = slips[self.rules.slip_to] if action != "stay" else []
        slip = self.painted("slip", cell, self.rules.slip) if slips else 0
        return [(1 - slip, chosen), *((slip / len(slips), each) for each in slips)]

    def winds(self, cell):
        """(chance, push)"""
        if (code := self.painted("wind", cell, None)) is None:
            return [(1, (0, 0))]
        text = wind_text(code)
        strengths = [len(text) + change for change in ((-1, 0, 1) if self.rules.gusty else (0,))]
        return [(1 / len(strengths), np.multiply(WINDS[text[0]], each)) for each in strengths]

    def pushed(self, cell, push):
        """(chance, landing, reward)"""
        aim, here = tuple(np.clip(np.add(cell, push), 0, np.subtract(self.world.shape, 1))), cell
        while here != aim and self.letter[ahead := tuple(here + np.sign(np.subtract(aim, here)))] != "#":
            here = ahead
        if self.letter[here] == "C":
            back = next((each for each, letter in self.letter.items() if letter == "S"), cell)
            return [(chance, back, reward) for chance, reward in self.pays(here)]
        bump = self.world.rewards.boundary if aim == cell else self.world.rewards.wall
        if here == cell and any(push) and bump is not None:
            paid = self.pays(cell, bump) if self.rules.bump_adds else [(1, bump)]
        else:
            paid = self.pays(cell if self.rules.reward_on == "leave" else here)
        return [(chance, here, reward) for chance, reward in paid]

    def outcomes(self, cell, action):
        """{(landing, reward): chance}. A landing of None ends the episode."""
        if self.letter[cell] in "#C" or (self.ends(cell) and self.rules.reward_on == "enter"):
            found = []
        elif self.ends(cell):
            found = [(chance, None, reward) for chance, reward in self.pays(cell)]
        elif jumps := [each for each in self.world.teleports if each.source == cell]:
            found = [(1, jumps[0].target, jumps[0].reward)]
        else:
            found = [
                (slips * blows * pays, landing, reward)
                for slips, move in self.moves(cell, action)
                for blows, wind in self.winds(cell)
                for pays, landing, reward in self.pushed(cell, np.add(move, wind))
            ]
        return merged(found)


def merged(outcomes):
    chances = Counter()
    for chance, landing, reward in outcomes:
        chances[landing, round(reward, 9)] += chance
    return dict(+chances)
