:- module(proofs,
          [ decided/5,                  % +Tree, +Specs, :Options, -Outcomes, -Assumptions
            quietly/2                   % :Goal, -Doubts
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module('../../../prolog/behavior_trees/verify', [verify_all/3]).

/** <module> The checker's results in short, and its warnings as terms
*/

:- meta_predicate
    decided(+, +, :, -, -),
    quietly(0, -).

:- dynamic is_quiet/0, doubt/1.

:- multifile user:message_hook/3.

user:message_hook(behavior_trees(verify_doubt(_, Doubt)), warning, [_|_]) :-
    is_quiet,
    assertz(doubt(Doubt)).

%!  decided(+Tree, +Specs, :Options, -Outcomes, -Assumptions) is det.
%
%   An outcome is `holds`, `unknown(Limit)`, or the number of ticks of a counterexample.

decided(Tree, Specs, Module:Options, Outcomes, Assumptions) :-
    quietly(verify_all(Tree, Results,
                       Module:[specifications(Specs), assumptions(Assumptions)|Options]),
            _),
    maplist(outcome, Results, Outcomes).

outcome(violated(Ticks), Outcome) => length(Ticks, Outcome).
outcome(Result, Outcome) => Outcome = Result.

%!  quietly(:Goal, -Doubts:list) is semidet.
%
%   Calls Goal once. Doubts are the assumptions that the checker would have warned of.

quietly(Goal, Doubts) :-
    retractall(doubt(_)),
    setup_call_cleanup(assertz(is_quiet), once(Goal), retractall(is_quiet)),
    findall(Doubt, retract(doubt(Doubt)), Doubts).
