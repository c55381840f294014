:- module(bt_verify_setup,
          [ search_option/1,            % ?Name
            with_search/6,              % +Model, +Specs, :Options, -Setup, :Goal, -Assumptions
            must_have_outcome/2,        % +Setup, +Outcome
            reached_limit/3,            % +Setup, +Reached, -Limit
            setup_box/2                 % +Setup, -Box
          ]).
:- use_module(library(apply), [maplist/3, maplist/4]).
:- use_module(library(error), [must_be/2]).
:- use_module(library(lists), [append/2, append/3, member/2, nth0/3, nth1/3, same_length/2]).
:- use_module(library(option), [option/3]).
:- use_module(library(pairs), [pairs_keys_values/3]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module(assumptions, [search_assumptions/5]).
:- use_module(facts, [prepare_ticks/2]).
:- use_module(hooks, [must_be_modelled/2, refuse_node/3]).
:- use_module(idle, [idle_variables/4, key_in_hook/2]).
:- use_module(messages, [in_specification/3]).
:- use_module(period, [period_option/2]).
:- use_module(problem, [search_problem/5]).
:- use_module(sandbox, [sandbox_settings/2, with_sandbox/3]).
:- use_module(sandbox/box, [noted/2]).

/** <module> From a tree, its specifications and the options to something that can be searched
*/

:- meta_predicate with_search(+, +, :, -, 0, -).

% A library raises an error here if it would be unsound to leave its own leaves open.
:- multifile bt_extension:check_open_hooks/2.

% `cpp/swi/verify/search_setup.cpp` reads the first ten by position.
:- record setup(program, name, problem, box, hooks, terms, limits, period, idle, switches,
                model, propositions).

%!  search_option(?Name) is nondet.
%
%   A user may give this option to any search.

search_option(Name) :-
    member(Name, [ facts, environment, stubs, unordered, tick_period, max_states, max_memory,
                   max_time
                 ]).

%!  with_search(+Model, +Specs, :Options, -Setup, :Goal, -Assumptions:list) is semidet.
%
%   Calls Goal, which hands Setup to the class SearchSetup. Goal is started again if a hook turns
%   out to read a variable that was left out of the state, or a table to read one of the facts.
%   Assumptions are as in assumptions.pl. Beside those of search_option/1, Options may have:
%
%     - switches(+Names)
%       Any of `merging`, `relevance` and `coverage`. The default is the first two.
%     - draws(any)
%       Hooks may use Prolog's generator, since the runs are random.
%     - remarks(+Pairs)
%       More specifications, as `Position-Spec`. Each is only decided if that one of Specs holds.

with_search(Model, Specs, Module:Options, Setup, Goal, Assumptions) :-
    sandbox_settings(Module:Options, Given),
    option(draws(Draws), Options, finite),
    Settings = [draws(Draws)|Given],
    memberchk(hooks(Mode), Settings),
    limits(Options, Limits),
    period_option(Options, Period),
    option(switches(Switches), Options, [merging, relevance]),
    option(remarks(Remarks), Options, []),
    problem(Model, Specs, Remarks, Problem, Propositions, Goals),
    must_be_modelled(Model, Mode),
    forall(( Mode == open, bt_extension:check_open_hooks(Model, Specs) ), true),
    foreign_hooks(Mode, Model, Settings, Goals, Hooks),
    model{program:Program, name:Name} :< Model,
    make_setup([ program(Program), name(Name), problem(Problem), hooks(Hooks), limits(Limits),
                 period(Period), switches(Switches), model(Model), propositions(Propositions)
               ],
               Setup),
    search_reading([], Settings, Module:Goals, Setup, Goal, Assumptions).

limits(Options, limits(States, Bytes, Seconds)) :-
    limit(Options, max_states, positive_integer, 100_000_000, States),
    limit(Options, max_memory, positive_integer, 2_000_000_000, Bytes),
    limit(Options, max_time, between(0.0, inf), 600, Seconds).

limit(Options, Name, Type, Default, Limit) :-
    Option =.. [Name, Given],
    option(Option, Options, Default),
    Largest is 1 << 62,
    (   Given == inf
    ->  Limit = Largest
    ;   must_be(Type, Given),
        Limit is min(Given, Largest)
    ).

problem(Model, Specs, Remarks, problem(Formulas, Lowered, Tests, Probes), Propositions, Goals) :-
    pairs_keys_values(Remarks, Subjects, RemarkSpecs),
    append(Specs, RemarkSpecs, All),
    search_problem(Model, All, problem(Formulas, Plain, Tests, Probes), Propositions, Goals),
    same_length(Specs, Own),
    append(Own, Others, Plain),
    maplist(remark, Subjects, Others, Marked),
    append(Own, Marked, Lowered).

remark(Position, specification(Logic, Formula, Fairness),
       specification(Logic, Formula, Fairness, Subject)) :-
    Subject is Position - 1.

foreign_hooks(open, Model, _, Goals, open) :-
    forall(member(_-Goal, Goals), needs_facts(Goal, Model)).
foreign_hooks(called, _, Settings, Goals, facts(HasEnvironment, WatchesVisits)) :-
    ( memberchk(environment(_), Settings) -> HasEnvironment = true ; HasEnvironment = false ),
    ( memberchk(_-query(_, _), Goals) -> WatchesVisits = true ; WatchesVisits = false ).

needs_facts(goal(_, Goal), Model) :-
    needs_facts(goal(Goal), 'goal/1 needs the option facts(Predicates)', Model).
needs_facts(query(Source, _), Model) :-
    needs_facts(Source, 'the values of its variables need the option facts(Predicates)', Model).

needs_facts(Part, Why, Model) :-
    in_specification(Model, Part, throw(error(domain_error(proposition, Part), context(_, Why)))).

% Read has the keys that hooks have been seen to read.
search_reading(Read, Settings, Goals, Setup, Goal, Assumptions) :-
    setup_switches(Setup, Switches),
    (   memberchk(relevance, Switches)
    ->  setup_model(Setup, Model),
        setup_problem(Setup, problem(_, _, Tests, _)),
        idle_variables(Model, Tests, Read, Idle)
    ;   Idle = []
    ),
    catch(search(Idle, Settings, Goals, Setup, Goal, Assumptions),
          error(domain_error(verifiable, Why), Context),
          (   Why = reads_idle(Key)
          ->  search_reading([Key|Read], Settings, Goals, Setup, Goal, Assumptions)
          ;   Why = table_reads(_, _)
          ->  search_reading(Read, [Why|Settings], Goals, Setup, Goal, Assumptions)
          ;   throw(error(domain_error(verifiable, Why), Context))
          )).

search(Idle, Settings, Goals, Setup, Goal, Assumptions) :-
    findall(idle(Short), ( member(variable(_, Key, _, _, _, _), Idle), key_in_hook(Key, Short) ),
            IdleSettings),
    maplist(arg(1), Idle, Ids),
    setup_idle(Setup, Ids),
    setup_terms(Setup, Terms),
    setup_box(Setup, Box),
    setup_model(Setup, Model),
    setup_period(Setup, Period),
    append([[purpose(search), period(Period)], IdleSettings, Settings], All),
    setup_call_cleanup(
        trie_new(Terms),
        with_sandbox(All, Box,
                     ( prepare_ticks(Box, Goals),
                       naming_the_node(Model, Box, Goal),
                       search_assumptions(Model, Box, Period, Idle, Assumptions)
                     )),
        trie_destroy(Terms)).

naming_the_node(Model, Box, Goal) :-
    catch(Goal, error(domain_error(verifiable, Raised), Context),
          (   noted(Box, refusal(Why, Id))
          ->  refuse_node(Why, Model, Id)
          ;   throw(error(domain_error(verifiable, Raised), Context))
          )).

%!  must_have_outcome(+Setup, +Outcome) is det.
%
%   Raises the error of a proposition if Outcome is `bad_atom(Index, Error)`.

must_have_outcome(Setup, Outcome) :-
    (   Outcome = bad_atom(Number, Error)
    ->  setup_propositions(Setup, Propositions),
        setup_model(Setup, Model),
        nth0(Number, Propositions, Proposition),
        in_specification(Model, Proposition, throw(Error))
    ;   true
    ).

%!  reached_limit(+Setup, +Reached, -Limit) is det.
%
%   Limit is the term in `unknown(Limit)` for what SearchSetup::limit_term gives.

reached_limit(Setup, Reached, Limit) :-
    (   nth1(Position, [max_states, max_memory, max_time], Reached)
    ->  setup_limits(Setup, Limits),
        arg(Position, Limits, Value),
        Limit =.. [Reached, Value]
    ;   Limit = Reached
    ).
