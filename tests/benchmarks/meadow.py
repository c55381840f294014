"""The rules of examples/wolves_and_sheep.pl in Mesa, for tests/benchmarks/worlds.pl.

    python meadow.py SIDE STEPS      prints the CPU milliseconds of a step, and the last numbers
"""

import sys
import time

import mesa
import numpy
from mesa.discrete_space import CellAgent, OrthogonalMooreGrid


class Animal(CellAgent):
    def __init__(self, model, cell, is_wolf, energy):
        super().__init__(model)
        self.cell = cell
        self.is_wolf = is_wolf
        self.energy = energy

    def step(self):
        self.cell = self.cell.get_neighborhood(1, True).select_random_cell()
        self.energy -= 1
        if self.is_wolf:
            prey = next((other for other in self.cell.agents if not other.is_wolf), None)
            if prey is not None:
                prey.remove()
                self.energy += 20
        elif self.model.waits[self.cell.coordinate] == 0:
            self.model.waits[self.cell.coordinate] = 30
            self.energy += 4
        if self.energy < 0:
            self.remove()
        elif self.random.random() < (0.05 if self.is_wolf else 0.04):
            self.energy //= 2
            Animal(self.model, self.cell, self.is_wolf, self.energy)


class Meadow(mesa.Model):
    def __init__(self, side):
        super().__init__(seed=1)
        grid = OrthogonalMooreGrid((side, side), torus=True, random=self.random)
        self.waits = numpy.maximum(0, self.rng.integers(-29, 31, (side, side)))
        cells = list(grid.all_cells)
        for cell in cells:  # Mesa caches these, which is no part of a step
            cell.get_neighborhood(1, True).select_random_cell()
        for index in range(1, side * side * 44 // 100 + 1):
            is_wolf = index % 11 == 0
            energy = self.random.randint(0, 39 if is_wolf else 7)
            Animal(self, self.random.choice(cells), is_wolf, energy)

    def step(self):
        self.agents.shuffle_do("step")
        numpy.maximum(self.waits - 1, 0, out=self.waits)
        wolves = sum(animal.is_wolf for animal in self.agents)
        self.numbers = len(self.agents) - wolves, wolves, numpy.count_nonzero(self.waits == 0)


if __name__ == "__main__":
    meadow = Meadow(int(sys.argv[1]))
    steps = int(sys.argv[2])
    start = time.process_time()
    for _ in range(steps):
        meadow.step()
    print(1000 * (time.process_time() - start) / steps, *meadow.numbers)
