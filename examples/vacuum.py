"""A world of your own: a robot must clean a corridor, from wherever it stands."""

import random

import pushgp


class Corridor(pushgp.World):
    repeats = True  # the program runs again and again
    action_limit = 32

    def start(self, seed):
        draw = random.Random(seed)
        self.dirt = [draw.random() < 0.5 for _ in range(draw.randint(4, 10))]
        self.place, self.heading = draw.randrange(len(self.dirt)), draw.choice([-1, 1])

    @pushgp.sensor
    def dirty(self):
        return self.dirt[self.place]

    @pushgp.sensor
    def blocked(self):
        return not 0 <= self.place + self.heading < len(self.dirt)

    @pushgp.action
    def forward(self):
        self.place += 0 if self.blocked() else self.heading

    @pushgp.action
    def turn(self):
        self.heading = -self.heading

    @pushgp.action
    def suck(self):
        self.dirt[self.place] = False
        self.done = not any(self.dirt)

    def error(self):
        return sum(self.dirt)

    def picture(self):
        robot = " " * self.place + ("<" if self.heading < 0 else ">")
        return robot + "\n" + "".join("*" if dirt else "_" for dirt in self.dirt)


problem = pushgp.WorldProblem(Corridor(), cases=range(30))
