:- module(bt_verify_database,
          [ database_model/5            % +Goal, +Box, +Variant, -Touches, -Safe
          ]).
:- use_module(library(lists), [member/2]).
:- use_module(box, [note/2, noted/2, refuse_hook/2]).
:- use_module(globals, [global_is_used/2]).
:- use_module(environment, [mark/1]).
:- use_module(store,
              [ about_to_change/2, erase_stored/2, next_version/4, present_clause/3,
                stored_clause/5, take_stored/3
              ]).

/** <module> assert/1, retract/1 and their kin, on a sandbox's copies
*/

:- public retract_undoably/3, erase_reference/2, rule_changes/2.

%!  database_model(+Goal, +Box, +Variant, -Touches, -Safe) is semidet.
%
%   As effect_model/4, for `Context:Plain`. Safe is `later` if the clause is not known yet.

database_model(Context:Goal, Box, Variant, Touches, Safe) :-
    operation(Goal, Clause, Kind, Stored, OnCopy),
    !,
    (   clause_parts(Context:Clause, Module:Head, Body0)
    ->  (   definer(Module:Head, Definer)
        ->  (   Kind == add
            ->  body_in(Definer, Body0, Body)
            ;   Body0 = _:Body
            ),
            stored_clause(Box, Definer:Head, Body, Stored, Store),
            Store = store(_, Indicator),
            on_store(Kind, Variant, Box, Store, Box:OnCopy, Safe),
            Touches = [Indicator|Effects],
            ( Kind == read -> Effects = [] ; Effects = [effect] )
        ;   Touches-Safe = nothing-original     % it reads static code, or raises an error
        )
    ;   Safe = later
    ).
database_model(_:erase(Reference), Box, _, effect,
               bt_verify_database:erase_reference(Box, Reference)).
database_model(Context:Goal, Box, _, nothing,
               bt_verify_tables:tables_are_abolished(Box, Context:Goal)) :-
    functor(Goal, Name, _),
    memberchk(Name, [ abolish_all_tables, abolish_module_tables, abolish_nonincremental_tables,
                      abolish_private_tables, abolish_shared_tables, abolish_table_subgoals
                    ]).

% operation(+Goal, -Clause, -Kind, -Stored, -OnCopy)
operation(assert(Clause), Clause, add, Stored, assertz(Stored)).
operation(assertz(Clause), Clause, add, Stored, assertz(Stored)).
operation(asserta(Clause), Clause, add, Stored, asserta(Stored)).
operation(assert(Clause, Reference), Clause, add, Stored, assertz(Stored, Reference)).
operation(assertz(Clause, Reference), Clause, add, Stored, assertz(Stored, Reference)).
operation(asserta(Clause, Reference), Clause, add, Stored, asserta(Stored, Reference)).
operation(retract(Clause), Clause, take, Stored, retract(Stored)).
operation(retractall(Head), (Head :- _), clear, Stored, retractall(Stored)).
operation(clause(Head, Body), (Head :- Body), read, Stored, Stored).
operation(clause(Head, Body, Reference), (Head :- Body), read, Stored,
          clause(Stored, true, Reference)).

% Fails unless the predicate is known.
clause_parts(Qualified, Module:Head, Context:Body) :-
    strip_module(Qualified, Context, Clause),
    nonvar(Clause),
    (   Clause = (QualifiedHead :- Body)
    ->  true
    ;   QualifiedHead-Body = Clause-true
    ),
    strip_module(Context:QualifiedHead, Module, Head),
    callable(Head),
    Head \= _:_.

% Fails for a static predicate. One that is not defined would become dynamic.
definer(Module:Head, Definer) :-
    (   current_predicate(_, Module:Head),
        predicate_property(Module:Head, defined)
    ->  predicate_property(Module:Head, dynamic),
        predicate_property(Module:Head, implementation_module(Definer))
    ;   Definer = Module
    ).

body_in(Definer, Context:Plain, Body) :-
    (   ( Plain == true ; Context == Definer )
    ->  Body = Plain
    ;   Body = Context:Plain
    ).

on_store(read, _, Box, Store, _:clause(Stored, true, Reference), Safe) =>
    Store = store(Position, Indicator),
    Safe = ( bt_verify_box:note(Box, read(Indicator)),
             bt_verify_store:use_working_copy(Box, Position),
             clause(Box:Stored, true, Reference)
           ).
on_store(read, _, Box, Store, _:Stored, Safe) =>
    Store = store(_, Indicator),
    Safe = ( bt_verify_box:note(Box, read(Indicator)),
             bt_verify_store:present_clause(Box, Store, Stored)
           ).
on_store(_, Variant, Box, _, _, Safe), memberchk(Variant, [asking, asking_of_past]) =>
    Safe = bt_verify_box:refuse_hook(Box, goal_with_effect).
on_store(take, undoable, Box, Store, _:retract(Stored), Safe), Store \= store(0, _) =>
    Store = store(_, Indicator),
    note(Box, read(Indicator)),
    Safe = bt_verify_database:retract_undoably(Box, Store, Stored).
on_store(take, _, Box, store(0, Indicator), _:retract(Stored), Safe) =>
    Safe = ( bt_verify_box:note(Box, read(Indicator)),
             bt_verify_store:retract_and_then(Box:Stored,
                                              bt_verify_database:rule_changes(Box, Indicator))
           ).
on_store(take, _, Box, Store, _:retract(Stored), Safe) =>
    Safe = bt_verify_store:take_stored(Box, Store, Stored).
on_store(_, _, Box, store(0, Indicator), Goal, Safe) =>
    Safe = ( bt_verify_database:rule_changes(Box, Indicator), Goal ).
on_store(_, _, Box, Store, _:Change, Safe), functor(Change, _, 1) =>
    Safe = bt_verify_store:change_store(Box, Store, Change).
on_store(_, _, Box, Store, Goal, Safe) =>
    Safe = ( bt_verify_store:about_to_change(Box, Store), Goal ).

% The callers of a predicate with rules would not see the change.
rule_changes(Box, Indicator) :-
    (   noted(Box, compiled(Indicator))
    ->  refuse_hook(Box, undeclared_predicate(Indicator))
    ;   about_to_change(Box, store(0, Indicator))
    ).

% Between two solutions the environment's changes are undone, and with them the clauses' references.
retract_undoably(Box, Store, Stored) :-
    (   next_version(Box, Store, retract(Stored), Before)
    ->  once(Box:'$in_version'(Stored, Before))
    ;   copy_term_nat(Stored, Plain),   % as in retract_and_then/2
        findall(Plain, present_clause(Box, Store, Plain), Matches),
        member(Plain, Matches),
        mark(Box),
        once(take_stored(Box, Store, Plain)),
        Stored = Plain
    ).

erase_reference(Box, Reference) :-
    (   blob(Reference, clause)
    ->  erase_stored(Box, Reference)
    ;   global_is_used(Box, none),
        erase(Reference)
    ).
