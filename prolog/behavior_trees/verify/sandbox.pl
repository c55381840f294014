:- module(bt_verify_sandbox,
          [ sandbox_settings/2,         % :Options, -Settings
            with_sandbox/3,             % +Settings, -Box, :Goal
            check_effects/1             % +Box
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [existence_error/2, must_be/2, type_error/2]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(option), [option/2, option/3]).
:- use_module('../trace/facts', [fact_heads/2]).
:- use_module(sandbox/box,
              [ box_setting/2, box_variable/3, must_not_be_refused/1, set_box_variable/3, with_box/3
              ]).
:- use_module(sandbox/draws, [must_not_draw/1]).
:- use_module(sandbox/globals, [must_have_globals/2]).
:- use_module(sandbox/store, [must_be_as_found/2, open_facts/2]).
:- use_module(sandbox/tables, [forget_tables/1, note_known_reads/1, note_stale_tables/1]).
:- use_module(sandbox/translate, [safe_goal/4]).

/** <module> Where the checker runs a program's Prolog code

The checker never calls a hook itself. It calls a copy, in which every goal is either known to be
pure, or modelled, or refused before it acts, or noted so that a warning can name it. The copies
change only copies of the dynamic predicates. So the program and its other threads see nothing of a
search, and no library predicate is wrapped. `sandbox/translate.pl` makes the copies.
*/

:- meta_predicate
    sandbox_settings(:, -),
    with_sandbox(+, -, 0).

%!  sandbox_settings(:Options, -Settings:list) is det.
%
%   Checks the options facts, environment, stubs and unordered. Settings has `hooks(open)`, or else
%   `hooks(called)` and `facts(Heads)`, and any of `environment(Goal)`, `stub(Indicator,
%   Module:Name)` and `unordered(Indicator)`.

sandbox_settings(Module:Options, Settings) :-
    (   option(facts(Indicators), Options)
    ->  distinct_heads(Module:Indicators, Heads),
        option(stubs(Stubs), Options, []),
        must_be(list, Stubs),
        maplist(stub(Module), Stubs, StubSettings),
        option(unordered(Unordered), Options, []),
        distinct_heads(Module:Unordered, UnorderedHeads),
        maplist(unordered(Heads), UnorderedHeads, OrderSettings),
        append(StubSettings, OrderSettings, Others),
        (   option(environment(Goal), Options)
        ->  strip_module(Module:Goal, Context, Plain),
            must_be(callable, Plain),
            Rest = [environment(Context:Plain)|Others]
        ;   Rest = Others
        ),
        Settings = [hooks(called), facts(Heads)|Rest]
    ;   member(Option, [environment(_), stubs(_), unordered(_)]),
        option(Option, Options)
    ->  throw(error(domain_error(verify_option, Option),
                    context(_, 'it needs the option facts(Predicates)')))
    ;   Settings = [hooks(open)]
    ).

distinct_heads(Indicators, Heads) :-
    fact_heads(Indicators, All),
    maplist(head_indicator, All, Qualified),
    sort(Qualified, Distinct),
    maplist(head_indicator, Heads, Distinct).

head_indicator(Module:Head, Module:Name/Arity) :-
    functor(Head, Name, Arity).

unordered(Facts, Head, unordered(Indicator)) :-
    head_indicator(Head, Indicator),
    (   memberchk(Head, Facts)
    ->  true
    ;   throw(error(domain_error(fact_predicate, Indicator),
                    context(_, 'an unordered predicate must be among the facts')))
    ).

stub(Module, Stub, stub(Definer:Name/Arity, Owner:Other)) :-
    must_be(ground, Stub),
    (   stub_parts(Stub, Original, Replacement)
    ->  true
    ;   type_error(pair, Stub)
    ),
    defined_predicate(Module:Original, _, Definer:Name/Arity),
    defined_predicate(Module:Replacement, Arity, Owner:Other/OtherArity),
    (   OtherArity =:= Arity,
        Owner:Other \== Definer:Name
    ->  true
    ;   throw(error(domain_error(stub, Stub),
                    context(_, 'the replacement must be another predicate of the same arity')))
    ).

% Without brackets, `m:p/1-n:q/1` is read as `m:((p/1-n):q/1)`.
stub_parts(Original-Replacement, Original, Replacement).
stub_parts((Original-Module):Replacement, Original, Module:Replacement).
stub_parts(Module:Stub, Module:Original, Replacement) :-
    stub_parts(Stub, Original, Replacement).

defined_predicate(Qualified, DefaultArity, Definer:Name/Arity) :-
    strip_module(Qualified, Module, Plain),
    (   ( Plain = Name/Arity ; Plain-DefaultArity = Name-Arity ),
        atom(Name),
        integer(Arity)
    ->  must_be(between(0, 1024), Arity),
        functor(Head, Name, Arity)
    ;   type_error(predicate_indicator, Plain)
    ),
    (   predicate_property(Module:Head, defined)
    ->  predicate_property(Module:Head, implementation_module(Definer))
    ;   existence_error(procedure, Module:Name/Arity)
    ).

%!  with_sandbox(+Settings:list, -Box:atom, :Goal) is semidet.
%
%   Calls Goal once. Box is a module with the five hooks. Settings are those of sandbox_settings/2,
%   and `purpose(search)`, under which output goes nowhere, or `purpose(replay)`.
%
%   @error domain_error(verifiable, Why) if a hook was refused, even if it caught that error.

with_sandbox(Settings, Box, Goal) :-
    thread_self(Thread),
    current_output(Output),
    findall(console(Stream),
            ( Stream = Output
            ; member(Alias, [user_output, user_error]), stream_property(Stream, alias(Alias))
            ),
            Consoles),
    append([versions(Versions), changes(Changes), states(States), thread(Thread)|Consoles],
           Settings, All),
    Tries = [Versions, Changes, States],
    setup_call_cleanup(
        ( maplist(trie_new, Tries), open_null_stream(Silence) ),
        (   memberchk(purpose(search), Settings)
        ->  set_output(Silence),
            in_box([silence(Silence)|All], Box, Goal)
        ;   in_box(All, Box, Goal)
        ),
        ( set_output(Output), close(Silence), maplist(trie_destroy, Tries) )).

in_box(Settings, Box, Goal) :-
    ( memberchk(draws(any), Settings) -> Checked = Goal ; Checked = must_not_draw(Goal) ),
    with_box(Settings, Box,
             call_cleanup(( add_hooks(Box), once(Checked), check_effects(Box) ),
                          forget_tables(Box))).

add_hooks(Box) :-
    note_known_reads(Box),
    (   box_setting(Box, facts(Heads))
    ->  open_facts(Box, Heads)
    ;   open_facts(Box, [])
    ),
    forall(member(Hook, [ user_condition(_), user_action(_, _), user_halt(_), user_score(_, _),
                          user_node(_, _, _, _, _)
                        ]),
           ( safe_goal(Box, plain, behavior_trees:Hook, Safe),
             assertz(Box:(Hook :- Safe))
           )).

%!  check_effects(+Box) is det.
%
%   Call when a tick, a step or the environment has ended. Refuses it if it has left a change that
%   is no part of the state.

check_effects(Box) :-
    box_variable(Box, checks, Checks),
    (   Checks == []
    ->  true
    ;   note_stale_tables(Box),
        set_box_variable(Box, checks, []),
        maplist(check(Box), Checks)
    ),
    must_not_be_refused(Box).

check(Box, as_found(Indicator)) => must_be_as_found(Box, Indicator).
check(Box, globals(Before)) => must_have_globals(Box, Before).
check(_, _) => true.
