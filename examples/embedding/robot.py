"""A Python program that supplies a tree's leaves, and ticks it from its own loop.

    pip install janus_swi && python3 robot.py docking.pl
"""

import sys

import janus_swi as janus

PLACES = {"dock": 0, "shelf": 3}

LEAVES = """
:- module(robot, []).
:- use_module(library(janus)).
:- dynamic object/1.

battery(Percent)     :- object(Robot), py_call(Robot:battery, Percent).
drive(Place, Status) :- object(Robot), py_call(Robot:drive(Place), Status).
brake                :- object(Robot), py_call(Robot:brake(), _).
"""


class Robot:
    """Stands in for the hardware: a robot on a line."""

    def __init__(self):
        self.position = 0
        self.battery = 40

    def drive(self, place):
        target = PLACES[place]
        self.position += (target > self.position) - (target < self.position)
        self.battery = 100 if self.position == 0 else self.battery - 10
        print(f"at {self.position} with {self.battery}%")
        return "success" if self.position == target else "running"

    def brake(self):
        print("braking")


def main(file):
    janus.consult(file)
    janus.consult("leaves", LEAVES)
    janus.query_once("assertz(robot:object(Robot))", {"Robot": Robot()})
    janus.query_once("assertz(docking:crate_at(shelf))")
    status = None
    while status != "failure":
        status = janus.apply_once("behavior_trees", "tick", "docking")
        print("->", status)
    janus.cmd("behavior_trees", "halt_agent", "docking")


if __name__ == "__main__":
    main(*sys.argv[1:])
