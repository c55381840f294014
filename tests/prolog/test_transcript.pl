:- module(test_transcript, []).
:- use_module(library(plunit)).
:- use_module('../runner/transcript', [transcript_fault/2]).

:- begin_tests(transcript).

test(a_true_transcript_passes, forall(true_transcript(Lines))) :-
    \+ transcript_fault(Lines, _).

test(a_false_transcript_is_caught, forall(false_transcript(Lines))) :-
    transcript_fault(Lines, _).

true_transcript(["?- X is 1 + 2,", "   Y = f(X).", "X = 3,", "Y = f(3).", "", "?- true.", "true."]).
true_transcript(["?- writeln('It ran.').", "It ran.", "true."]).
true_transcript(["?- member(X, [a, b]).", "X = a ;", "X = b."]).
true_transcript(["?- member(X, [a]).", "X = a ;", "false."]).
true_transcript(["?- fail.", "false."]).
true_transcript(["?- numlist(1, 9, L).", "L = [1, 2|...]."]).
true_transcript(["?- forall(between(1, 9, N), writeln(n(N))).", "n(1)", "...", "n(9...", "true."]).
true_transcript(["?- must_be(atom, 1).", "ERROR: Type error: ..."]).
true_transcript(["?- writeln(unshown)."]).

false_transcript(["?- X is 1 + 2.", "X = 4."]).
false_transcript(["?- X = 1.", "Y = 1."]).
false_transcript(["?- X = _.", "X = a."]).
false_transcript(["?- true.", "true.", "?- fail.", "true."]).
false_transcript(["?- true.", "false."]).
false_transcript(["?- fail."]).
false_transcript(["?- throw(oops)."]).
false_transcript(["?- throw(oops).", "...", "true."]).
false_transcript(["?- writeln(a).", "b", "true."]).
false_transcript(["?- writeln(a).", "true."]).
false_transcript(["?- member(X, [a, b]).", "X = a ;", "false."]).

:- end_tests(transcript).
