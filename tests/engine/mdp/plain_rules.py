"""A slow, plain reading of docs/worlds.md. It reads a world file's keys, and shares no code with the program."""

from collections import Counter
from itertools import combinations

import numpy as np

WAYS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1), "stay": (0, 0)}
WAYS |= {f"{a}-{b}": (WAYS[a][0], WAYS[b][1]) for a in ("up", "down") for b in ("left", "right")}
SIDES = dict(zip("^>v<", WAYS.values(), strict=False))


class PlainRules:
    """A state is (cell, the frozenset of cells whose items are taken). None is the end state."""

    def __init__(self, data):
        self.data = data
        self.rules = {"wrap": False, "coins_end": False} | data["rules"]
        self.rewards = {"coin": 1, "key": 0} | data["rewards"]
        self.shape = len(data["map"]), len(data["map"][0])
        self.letter = {cell: data["map"][cell[0]][cell[1]] for cell in np.ndindex(self.shape)}
        self.own = {(tuple(each["from"]), each["action"]): each["to"] for each in data.get("outcomes", [])}
        items = [cell for cell, letter in self.letter.items() if letter in "$K"]
        holdings = [frozenset(each) for count in range(len(items) + 1) for each in combinations(items, count)]
        self.states = [(cell, taken) for taken in holdings for cell in self.letter if self.is_state(cell, taken)]

    def painted(self, layer, cell, otherwise):
        rows = self.data.get("layers", {}).get(layer)
        return otherwise if not rows or rows[cell[0]][cell[1]] is None else rows[cell[0]][cell[1]]

    def blocks(self, cell, taken):
        return self.letter[cell] == "#" or (self.letter[cell] == "D" and "K" not in map(self.letter.get, taken))

    def has_won(self, taken):
        coins = {cell for cell, letter in self.letter.items() if letter == "$"}
        return self.rules["coins_end"] and coins and coins <= taken

    def is_state(self, cell, taken):
        is_untaken = self.letter[cell] in "$K" and cell not in taken
        return not (self.blocks(cell, taken) or self.letter[cell] == "C" or is_untaken or self.has_won(taken))

    def ends(self, cell):
        return self.letter[cell] == "H" or (self.letter[cell] == "G" and self.rules["goal_ends"])

    def actions(self, cell):
        """A(s); none where the episode is over."""
        if self.ends(cell) and self.rules["reward_on"] == "enter":
            return []
        offered = [each for each in self.rules["actions"] if each in WAYS or (cell, each) in self.own]
        return [each for each in offered if each in self.painted("actions", cell, offered)]

    def pays(self, cell, extra=0.0):
        """(chance, reward)"""
        kind = {"G": "goal", "X": "forbidden", "H": "hole", "C": "cliff"}.get(self.letter[cell], "floor")
        reward, noise = self.painted("reward", cell, self.rewards[kind]), self.painted("noise", cell, 0)
        return [(0.5, reward + extra - noise), (0.5, reward + extra + noise)]

    def moves(self, cell, action):
        """(chance, move)"""
        down, right = chosen = WAYS[action]
        every = [WAYS[each] for each in self.rules["actions"] if each in WAYS and each != "stay"]
        others = [each for each in every if each != chosen]
        slips = {"sideways": [(right, down and -down), (right and -right, down)], "other": others, "any": every}
        slips = slips[self.rules["slip_to"]] if action != "stay" else []
        slip = self.painted("slip", cell, self.rules["slip"]) if slips else 0
        return [(1 - slip, chosen), *((slip / len(slips), each) for each in slips)]

    def winds(self, cell):
        """(chance, push)"""
        if (text := self.painted("wind", cell, None)) is None:
            return [(1, (0, 0))]
        strengths = [len(text) + change for change in ((-1, 0, 1) if self.rules["gusty"] else (0,))]
        return [(1 / len(strengths), np.multiply(SIDES[text[0]], each)) for each in strengths]

    def after(self, cell, step):
        return tuple(np.mod(np.add(cell, step), self.shape).tolist())

    def is_fenced(self, cell, step):
        down, right = step
        if down and right:
            ways_round = [((down, 0), (0, right)), ((0, right), (down, 0))]
            return all(self.is_fenced(cell, a) or self.is_fenced(self.after(cell, a), b) for a, b in ways_round)
        named = [(cell, step), (self.after(cell, step), (-down, -right))]
        return any(SIDES[side] == way for where, way in named for side in self.painted("fence", where, ""))

    def pushed(self, cell, taken, push):
        """(chance, landing, reward)"""
        whole = push if self.rules["wrap"] else np.clip(np.add(cell, push), 0, np.subtract(self.shape, 1)) - cell
        here, left = cell, np.array(whole)
        while any(step := tuple(np.sign(left).tolist())):
            if self.blocks(self.after(here, step), taken) or self.is_fenced(here, step):
                break
            here, left = self.after(here, step), left - step
        if self.letter[here] == "C":
            back = next((each for each, letter in self.letter.items() if letter == "S"), cell)
            return [(chance, back, reward) for chance, reward in self.pays(here)]
        bump = self.rewards["wall" if any(whole) else "boundary"]
        if all(left == whole) and any(push) and bump is not None:
            paid = self.pays(cell, bump) if self.rules["bump_adds"] else [(1, bump)]
        else:
            paid = self.pays(cell if self.rules["reward_on"] == "leave" else here)
        return [(chance, here, reward) for chance, reward in paid]

    def outcomes(self, state, action):
        """{(next state, reward): chance}"""
        cell, taken = state
        if (cell, action) in self.own:
            found = [(chance, to and tuple(to), reward) for chance, to, reward in self.own[cell, action]]
        elif self.ends(cell):
            found = [(chance, None, reward) for chance, reward in self.pays(cell)]
        elif jumps := [each for each in self.data.get("teleports", []) if tuple(each["from"]) == cell]:
            found = [(1, tuple(jumps[0]["to"]), jumps[0]["reward"])]
        else:
            found = [
                (slips * blows * pays, landing, reward)
                for slips, move in self.moves(cell, action)
                for blows, wind in self.winds(cell)
                for pays, landing, reward in self.pushed(cell, taken, np.add(move, wind))
            ]
        return merged((chance, *self.arriving(landing, taken, reward)) for chance, landing, reward in found)

    def arriving(self, cell, taken, reward):
        if cell and self.letter[cell] in "$K" and cell not in taken:
            taken, reward = taken | {cell}, reward + self.rewards["coin" if self.letter[cell] == "$" else "key"]
        return None if cell is None or self.has_won(taken) else (cell, taken), reward

    def values(self, sweeps, combine=max):
        """By value iteration, or with another way to combine a state's q."""
        table = {state: [self.outcomes(state, each) for each in self.actions(state[0])] for state in self.states}
        v, gamma = Counter(), self.data["gamma"]
        for _ in range(sweeps):
            q = {s: [sum(p * (r + gamma * v[t]) for (t, r), p in each.items()) for each in table[s]] for s in table}
            v = Counter({state: combine(q[state] or [0]) for state in q})
        return v


def merged(outcomes):
    chances = Counter()
    for chance, landing, reward in outcomes:
        chances[landing, round(reward, 9)] += chance
    return dict(+chances)


def plain_state(world, row):
    """A row of the program's tables, as `PlainRules` names it."""
    return None if row == world.end else (world.position(row), frozenset(world.items.taken(world.held_in(row))))
