:- module(bt_verify,
          [ verify/3,                   % +Tree, +Spec, -Result
            verify/4,                   % +Tree, +Spec, -Result, :Options
            verify_all/2,               % +Tree, -Results
            verify_all/3,               % +Tree, -Results, :Options
            verify_report/1,            % +Tree
            verify_report/2,            % +Tree, :Options
            replay_counterexample/2     % +Agent, +Ticks
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/3]).
:- use_module(library(option), [option/2]).
:- use_module(core/library_api, [checked_options/4, tree_model/2]).
:- use_module(verify/assumptions, [warn_of_doubts/2]).
:- use_module(verify/replay, [replay_trace/2]).
:- use_module(verify/report, [print_report/5]).
:- use_module(verify/search, [search/5]).
:- use_module(verify/setup, [search_option/1]).

/** <module> Prove things about a tree

    :- define_tree(heater,
           selector([ sequence([check(degrees < 19), update([degrees := degrees + 3])]),
                      update([degrees := degrees - any([0, 1, 2])])
                    ]),
           [blackboard([var(degrees, between(0, 40), 20)])]).

    ?- verify(heater, invariant(degrees >= 17), Result).
    Result = holds.

The checker runs the engine that runs your agents, once for every way in which a tick can go. See
`docs/verification.md`, and `docs/specifications.md` for what you can ask.
*/

:- meta_predicate
    verify(+, +, -, :),
    verify_all(+, -, :),
    verify_report(+, :).

:- predicate_options(verify/4, 4,
                     [ facts(list), environment(callable), stubs(list), unordered(list),
                       tick_period(any), max_states(any), max_memory(any), max_time(any),
                       statistics(-any), assumptions(-any)
                     ]).
:- predicate_options(verify_all/3, 3, [specifications(list), pass_to(verify/4, 4)]).
:- predicate_options(verify_report/2, 2, [pass_to(verify_all/3, 3)]).

%!  verify(+Tree:tree, +Spec:compound, -Result:callable) is det.
%!  verify(+Tree:tree, +Spec:compound, -Result:callable, :Options:list) is det.
%
%   Checks Spec on every run of Tree from its initial values. Result is one of:
%
%     - holds
%     - violated(Ticks)
%       Ticks is a trace that shows why. If its last status is `error`, the tree can raise a
%       run-time error. If a tick has the event `loop_start`, the ticks from there repeat for ever.
%     - unknown(Limit)
%       The search stopped at this limit, which has the form of the option. It is
%       `system_memory(Bytes)` if the system had no more to give, and `trace_length(Count)` if a
%       counterexample was found but is too large to keep.
%
%   A warning is printed if `holds` may mean less than it seems to.
%
%   Options, where a limit may be `inf`:
%
%     - facts(+Predicates:list)
%       Call the hooks, with these dynamic predicates as part of the state. By default no action,
%       condition or score is called, and each may give any answer.
%     - environment(:Goal)
%       With `facts`: called before each tick. Each solution is one way in which the world can go.
%     - stubs(+Pairs:list)
%       With `facts`: for each `Predicate-Replacement`, calls of the first go to the second.
%     - unordered(+Predicates:list)
%       The order of the clauses of these facts is not part of the state.
%     - tick_period(+Seconds)
%       Timers are exact, as on a clock that goes on this much a tick, or `between(Low, High)`. By
%       default a timer may expire in any later tick.
%     - assumptions(-List)
%       What a `holds` rests on.
%     - max_states(+Count)
%       Default 100,000,000.
%     - max_memory(+Bytes)
%       Default 2,000,000,000.
%     - max_time(+Seconds)
%       Default 600.
%     - statistics(-Dict)
%       It has `states`, `ticks`, `seconds`, `bytes`, and `never_ticked`: the ids of the nodes that
%       no run ticks, or `unknown` if the search ended early.
%
%   @error domain_error(verifiable, Why) if the tree's Prolog code cannot be modelled.

verify(Tree, Spec, Result) :-
    verify(Tree, Spec, Result, []).

verify(Tree, Spec, Result, Module:Given) :-
    verify_options([], Given, Options),
    verify_all(Tree, Results, Module:[specifications([Spec])|Options]),
    Results = [Result].

%!  verify_all(+Tree:tree, -Results:list) is det.
%!  verify_all(+Tree:tree, -Results:list, :Options:list) is det.
%
%   Results has one result for each of the tree's `specifications`, in order, all from one search.
%   Options are those of verify/4, and:
%
%     - specifications(+Specs:list)
%       Check these instead.

verify_all(Tree, Results) :-
    verify_all(Tree, Results, []).

verify_all(Tree, Results, Given) :-
    subject(Tree, Given, Options, Model, Specs),
    (   Specs == [],
        \+ wants_summary(Options)
    ->  Results = []
    ;   search(Model, Specs, Options, Verdicts, Summary),
        maplist(arg(1), Verdicts, Found),
        (   memberchk(holds, Found)
        ->  get_dict(assumptions, Summary, Assumptions),
            warn_of_doubts(Model, Assumptions)
        ;   true
        ),
        Results = Found
    ).

wants_summary(_:Options) :-
    (   option(statistics(_), Options)
    ->  true
    ;   option(assumptions(_), Options)
    ).

%!  verify_report(+Tree:tree) is semidet.
%!  verify_report(+Tree:tree, :Options:list) is semidet.
%
%   As verify_all/3, but prints each verdict, the counterexamples, and the nodes that are never
%   ticked. Fails unless every specification holds, so `swipl -g` then exits with status 1. A tree
%   without specifications is checked for run-time errors.

verify_report(Tree) :-
    verify_report(Tree, []).

verify_report(Tree, Unchecked) :-
    subject(Tree, Unchecked, Module:Options, Model, Given),
    (   Given == []
    ->  Specs = [named('no run-time error', invariant(true))]
    ;   Specs = Given
    ),
    append(Options, [statistics(_)], All),
    search(Model, Specs, Module:All, Verdicts, Summary),
    print_report(Tree, Model, Specs, Verdicts, Summary),
    maplist(subsumes_term(verdict(holds, _, _)), Verdicts).

subject(Tree, Module:Given, Module:Options, Model, Specs) :-
    verify_options([specifications], Given, Options),
    tree_model(Tree, Model),
    (   option(specifications(Specs), Options)
    ->  must_be(list, Specs)
    ;   get_dict(specifications, Model, Specs)
    ).

verify_options(Further, Given, Options) :-
    findall(Name, search_option(Name), Names, [statistics, assumptions|Further]),
    checked_options(verify_option, Names, Given, Options).

%!  replay_counterexample(+Agent:agent, +Ticks:list) is semidet.
%
%   Resets Agent and ticks it once for each of Ticks, with the choices that they record. Fails at
%   the first tick that does not go as recorded. The hooks are called only if the search called
%   them, and with its stubs and environment. If the counterexample ends in an error, that error is
%   raised.

replay_counterexample(Agent, Ticks) :-
    replay_trace(Agent, Ticks).
