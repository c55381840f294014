:- module(bt_verify_search,
          [ search/5                    % +Model, +Specs, :Options, -Verdicts, -Summary
          ]).
:- use_module(library(apply), [maplist/3]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [member/2, nth0/3]).
:- use_module(library(option), [option/2, option/3]).
:- use_module(foreign, [search/6]).
:- use_module(draws, [must_not_draw/1]).
:- use_module(facts, [state_predicates/2, with_facts/4]).
:- use_module(hooks, [must_be_modelled/2]).
:- use_module(messages, [in_specification/3]).
:- use_module(problem, [search_problem/5]).
:- use_module(replay, [script_trace/5]).

/** <module> One search, from its options to its verdicts
*/

:- meta_predicate search(+, +, :, -, -).

:- public report_progress/3.

% A library raises an error here if it would be unsound to leave its own leaves open.
:- multifile bt_extension:check_open_hooks/2.

%!  search(+Model, +Specs, :Options, -Verdicts, -Summary:dict) is det.
%
%   Verdicts has `verdict(Result, States, Seconds)` for each of Specs. For Options and Summary see
%   verify/4 and its option `statistics`.

search(Model, Specs, Module:Options, Verdicts, Summary) :-
    settings(Options, Settings),
    (   option(facts(Indicators), Options)
    ->  state_predicates(Module:Indicators, Heads),
        Hooks = facts(Heads)
    ;   Hooks = abstract
    ),
    search_problem(Model, Specs, Problem, Propositions, Goals),
    must_be_modelled(Model, Hooks),
    forall(( Hooks == abstract, bt_extension:check_open_hooks(Model, Specs) ), true),
    with_hooks(Hooks, Model, Module:Goals, ForeignHooks,
               foreign_search(Model, Problem, ForeignHooks, Settings, Outcome)),
    (   Outcome = bad_atom(Number, Error)
    ->  nth0(Number, Propositions, Proposition),
        in_specification(Model, Proposition, throw(Error))
    ;   Outcome = outcome(Found, summary(States, Ticks, Seconds, Bytes, Unticked)),
        maplist(verdict(Model, Hooks, Settings), Found, Verdicts),
        Summary = statistics{states:States, ticks:Ticks, seconds:Seconds, bytes:Bytes,
                             never_ticked:Unticked},
        option(statistics(Summary), Options, Summary)
    ).

settings(Options, settings(States, Bytes, Seconds, Coverage)) :-
    limit(Options, max_states, positive_integer, 100_000_000, States),
    limit(Options, max_memory, positive_integer, 2_000_000_000, Bytes),
    limit(Options, max_time, between(0.0, inf), 600, Seconds),
    (   option(statistics(_), Options)
    ->  Coverage = true
    ;   Coverage = false
    ).

limit(Options, Name, Type, Default, Limit) :-
    Option =.. [Name, Given],
    option(Option, Options, Default),
    Largest is 1 << 62,
    (   Given == inf
    ->  Limit = Largest
    ;   must_be(Type, Given),
        Limit is min(Given, Largest)
    ).

:- meta_predicate with_hooks(+, +, +, -, 0).

with_hooks(abstract, Model, _:Goals, abstract, Search) :-
    forall(member(_-goal(_, Goal), Goals),
           in_specification(Model, goal(Goal),
                            throw(error(domain_error(proposition, goal(Goal)),
                                        context(_, 'goal/1 needs the option facts(Predicates)'))))),
    must_not_draw(Search).
with_hooks(facts(Heads), _, Goals, Hooks, Search) :-
    with_facts(Heads, Goals, Hooks, Search).

foreign_search(Model, Problem, Hooks, settings(States, Bytes, Seconds, Coverage), Outcome) :-
    model{program:Program, name:Name} :< Model,
    setup_call_cleanup(
        trie_new(Terms),
        search(Program, Name, Problem, Hooks,
                               settings(States, Bytes, Seconds, Coverage, Terms), Outcome),
        trie_destroy(Terms)).

verdict(Model, Hooks, Settings, verdict(Found, States, Time), verdict(Result, States, Time)) :-
    result(Found, Model, Hooks, Settings, Result).

result(holds, _, _, _, holds).
result(unknown(Name), _, _, Settings, unknown(Limit)) :-
    nth0(Position, [max_states, max_memory, max_time], Name),
    !,
    Settings =.. [_|Values],
    nth0(Position, Values, Value),
    Limit =.. [Name, Value].
result(too_long(Count), _, _, _, unknown(trace_length(Count))).
result(violated(Script, LoopStart), Model, Hooks, _, Result) :-
    catch(( script_trace(Model, Hooks, Script, LoopStart, Ticks),
            Result = violated(Ticks)
          ),
          error(resource_error(_), _),
          ( Script = [_|Steps],
            length(Steps, Count),
            Result = unknown(trace_length(Count))
          )).

report_progress(States, Ticks, Seconds) :-
    print_message(informational, behavior_trees(verify_progress(States, Ticks, Seconds))).
