:- module(bt_core_plans,
          [ known_plan/3,               % +Serial, +Plan, -Program
            compile_plan/6              % +Serial, +Model, +Generator, +Plan, -Program, -Error
          ]).
:- use_module(compiler, [compile_plan_in/5]).
:- use_module(definitions, [definitions_made/1]).
:- use_module(foreign, [program_summary/4]).
:- use_module(limits, [limit/2, must_be_storable/1]).
:- use_module(library(lists), [member/2]).

/** <module> Compile the plans of call_tree/1, each only once

A plan is compiled for the tree that an agent was made with, which Serial identifies. The cache is a
trie, because a tick may run in a snapshot/1, which undoes every change to the database.
*/

:- dynamic cache/1.
:- volatile cache/1.

new_cache :-
    retractall(cache(_)),
    trie_new(Trie),
    assertz(cache(Trie)).

:- initialization(new_cache, now).      % and again when a saved state starts

%!  known_plan(+Serial:integer, +Plan, -Program) is semidet.
%
%   A plan with inserts is known only until the next tree is defined.

known_plan(Serial, Plan, Program) :-
    catch(must_be_storable(Plan), error(_, _), fail),
    copy_term_nat(Plan, Plain),
    cache(Trie),
    with_mutex(bt_plans, trie_lookup(Trie, Serial-Plain, compiled(Program, Definitions))),
    (   Definitions == any
    ->  true
    ;   definitions_made(Definitions)
    ).

%!  compile_plan(+Serial:integer, +Model, +Generator:integer, +Plan, -Program, -Error) is det.
%
%   Binds Program, or else Error, which the caller places at the call_tree node.

compile_plan(Serial, Model, Generator, Plan, Program, Error) :-
    catch(compile(Serial, Model, Generator, Plan, Program),
          error(Formal, Context),
          Error = error(Formal, Context)).

compile(Serial, Model, Generator, Plan, Program) :-
    must_be_storable(Plan),
    copy_term_nat(Plan, Plain),
    definitions_made(Made),
    with_mutex(behavior_trees, compile_plan_in(Model, Generator, Plain, Program, Uses)),
    (   Uses == []
    ->  Definitions = any
    ;   Definitions = Made
    ),
    program_summary(Program, Nodes, _, _),
    with_mutex(bt_plans, sig_atomic(remember(Serial-Plain, Nodes, compiled(Program, Definitions)))).

% A full cache starts again empty. The plans that are running are held by their agents.
remember(Key, Nodes, Entry) :-
    cache(Trie),
    limit(cached_plans, MostPlans),
    limit(cached_plan_nodes, MostNodes),
    flag(bt_plan_nodes, Before, Before + Nodes),
    trie_property(Trie, value_count(Plans)),
    (   ( Plans >= MostPlans ; Before + Nodes > MostNodes )
    ->  findall(Old, trie_gen(Trie, Old), Keys),
        forall(member(Old, Keys), trie_delete(Trie, Old, _)),
        flag(bt_plan_nodes, _, Nodes)
    ;   true
    ),
    % trie_update/3 would leave the new program unprotected from atom garbage collection.
    ignore(trie_delete(Trie, Key, _)),
    trie_insert(Trie, Key, Entry).
