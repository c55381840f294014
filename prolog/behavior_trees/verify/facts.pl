:- module(bt_verify_facts,
          [ state_predicates/2,         % :Indicators, -Heads
            fact_values/2,              % +Heads, -Values
            with_facts/4,               % +Heads, :Goals, -Hooks, :Goal
            without_effects/1           % :Goal
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [must_be/2, permission_error/3, type_error/2]).
:- use_module(library(gensym), [gensym/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(modules), [in_temporary_module/3]).
:- use_module(foreign, [run_prepared_tick/0]).
:- use_module(draws, [must_not_draw/1, with_draws_as_choices/1, without_entropy/1]).
:- use_module(messages, [refuse/1]).

/** <module> Real hooks, with some dynamic predicates as part of the state

Each tick runs in a snapshot/1 of its own. So no other thread sees its changes, and nothing needs
to be put back, however the search ends.
*/

:- meta_predicate
    state_predicates(:, -),
    with_facts(+, :, -, 0),
    without_effects(0),
    silently(+, 0).

:- public isolated_tick/4.

%!  state_predicates(:Indicators:list, -Heads:list) is det.
%
%   Heads are the most general goals of these predicates, in the modules that define them.
%
%   @error permission_error(modify, static_procedure, Indicator) unless it is dynamic.

state_predicates(Module:Indicators, Heads) :-
    must_be(list, Indicators),
    maplist(defining_indicator(Module), Indicators, Qualified),
    sort(Qualified, Distinct),
    maplist(indicator_head, Distinct, Heads).

defining_indicator(Context, Indicator, Definer:Name/Arity) :-
    must_be(ground, Indicator),
    strip_module(Context:Indicator, Module, Plain),
    (   Plain = Name/Arity
    ->  indicator_head(Module:Name/Arity, Head)
    ;   type_error(predicate_indicator, Indicator)
    ),
    (   predicate_property(Head, dynamic)
    ->  predicate_property(Head, implementation_module(Definer))
    ;   predicate_property(Head, defined)
    ->  permission_error(modify, static_procedure, Module:Name/Arity)
    ;   throw(error(existence_error(procedure, Module:Name/Arity), _))
    ).

indicator_head(Module:Name/Arity, Module:Head) :-
    must_be(atom, Name),
    must_be(nonneg, Arity),
    functor(Head, Name, Arity).

%!  fact_values(+Heads, -Values:list(pair)) is det.
%
%   Values has `Indicator-Clauses` for each predicate, as it is now and as a trace shows it.

fact_values(Heads, Values) :-
    maplist(fact_value, Heads, Values).

fact_value(Module:Head, (Module:Name/Arity)-Clauses) :-
    functor(Head, Name, Arity),
    findall(Clause,
            ( clause(Module:Head, Body),
              (   Body == true
              ->  Clause = Head
              ;   Clause = (Head :- Body)
              )
            ),
            Clauses).

%!  with_facts(+Heads, :Goals, -Hooks, :Goal) is semidet.
%
%   Calls Goal once, with Hooks as the foreign search wants it. Goals are to be asked in every tick,
%   and come from search_problem/5.

with_facts(Heads, Module:Goals, facts(context(Heads, Present, Viewer:Goals, Silence), Present),
           Goal) :-
    fact_values(Heads, Present),
    gensym(bt_verify_goals_, Viewer),
    setup_call_cleanup(open_null_stream(Silence),
                       in_temporary_module(Viewer, open_view(Viewer, Module, Heads),
                                           without_entropy(Goal)),
                       close(Silence)).

% A goal sees what the caller's module sees, and the facts, which are seldom exported.
open_view(Viewer, Module, Heads) :-
    set_module(Viewer:base(Module)),
    forall(( member(Owner:Head, Heads), \+ current_predicate(_, Module:Head) ),
           assertz(Viewer:(Head :- Owner:Head))).

%!  without_effects(:Goal) is semidet.
%
%   Calls Goal once, and discards its output and its changes to the database.

without_effects(Goal) :-
    setup_call_cleanup(open_null_stream(Silence),
                       snapshot(silently(Silence, Goal)),
                       close(Silence)).

% Called by the search. Truths are the inputs whose goals succeed.
isolated_tick(context(Heads, Present, Goals, Silence), Before, After, Truths) :-
    global_state(Globals),
    snapshot(( maplist(install, Heads, Present, Before),
               silently(Silence, must_not_draw(tick(Goals, Truths))),
               fact_values(Heads, After),
               other_changes(Heads, Changes)
             )),
    maplist(keep_or_refuse, Changes),
    must_be_unchanged(Globals).

tick(Goals, Truths) :-
    ask(start, Goals, AtStart),
    with_draws_as_choices(run_prepared_tick),
    ask(end, Goals, AtEnd),
    append(AtStart, AtEnd, Truths).

ask(When, Module:Goals, Truths) :-
    findall(Input, ( member(Input-goal(When, Goal), Goals), snapshot(Module:Goal) ), Truths).

install(Module:Head, _-Present, _-Wanted) :-
    (   Present =@= Wanted
    ->  true
    ;   retractall(Module:Head),
        forall(member(Clause, Wanted), assertz(Module:Clause))
    ).

silently(Silence, Goal) :-
    current_output(Current),
    stream_property(Output, alias(user_output)),
    stream_property(Error, alias(user_error)),
    (   stream_property(Error, tty(true))       % Ctrl-C asks its question there
    ->  Prompt = Error
    ;   Prompt = Silence
    ),
    setup_call_cleanup(redirect(Silence, Silence, Prompt),
                       once(Goal),
                       redirect(Current, Output, Error)).

redirect(Current, Output, Error) :-
    set_stream(Output, alias(user_output)),
    set_stream(Error, alias(user_error)),
    set_output(Current).

other_changes(Heads, Changes) :-
    transaction_updates(Updates),
    findall(Change, ( member(Update, Updates), other_change(Heads, Update, Change) ), Changes).

% A hook may autoload a library, whose dynamic clauses must outlast the snapshot.
other_change(Heads, Update, Change) :-
    arg(1, Update, Reference),
    clause_property(Reference, predicate(Indicator)),
    indicator_head(Indicator, Module:Head),
    \+ memberchk(Module:Head, Heads),
    (   Update = asserted(_),
        (   clause_property(Reference, file(_))
        ;   is_system_module(Module)
        )
    ->  clause(Module:Head, Body, Reference),
        Change = keep(Module:(Head :- Body))
    ;   \+ is_system_module(Module),
        Change = refuse(Indicator)
    ).

is_system_module(Module) :-
    module_property(Module, class(Class)),
    memberchk(Class, [system, library]).

keep_or_refuse(keep(Clause)) :-
    assertz(Clause).
keep_or_refuse(refuse(Indicator)) :-
    refuse(undeclared_predicate(Indicator)).

% State that a snapshot does not cover. Keys that start with `$` belong to the system,
% except for the counters of gensym/2.
global_state(State) :-
    findall(Key-Value, ( global(Key, Value), \+ is_system_key(Key) ), Pairs),
    msort(Pairs, State).

global(global_variable(Key), Value) :-
    nb_current(Key, Value).
global(flag(Key), Value) :-
    current_flag(Key),
    get_flag(Key, Value).
global(record(Key), Value) :-
    current_key(Key),
    recorded(Key, Value).

is_system_key(Global) :-
    arg(1, Global, Key),
    atom(Key),
    sub_atom(Key, 0, _, _, $),
    \+ sub_atom(Key, 0, _, _, '$gs_').

must_be_unchanged(Before) :-
    global_state(After),
    (   ( member(Pair, After), Others = Before
        ; member(Pair, Before), Others = After
        ),
        \+ ( member(Other, Others), Other =@= Pair )
    ->  Pair = Key-_,
        refuse(global_state(Key))
    ;   true
    ).
