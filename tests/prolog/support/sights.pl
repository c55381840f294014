:- module(sights, []).
:- reexport(trace_cases).
