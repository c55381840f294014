:- module(bt_trace_facts,
          [ fact_heads/2,               % :Predicates, -Heads
            follow_facts/2,             % +Heads, +Buffer
            unfollow_facts/1,           % +Buffer
            is_followed/1               % +Head
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(error), [existence_error/2, must_be/2, permission_error/3, type_error/2]).
:- use_module(foreign, [note_asserted/4, note_retracted/2]).

/** <module> Telling a buffer of the clauses that come and go

Prolog calls a listener for each change of a predicate, so a tick costs the same however many
clauses there are.
*/

:- meta_predicate fact_heads(:, -).

:- dynamic listening/3.                 % Buffer, Predicate, Listener
:- volatile listening/3.

%!  fact_heads(:Predicates:list, -Heads:list) is det.
%
%   Heads has Module:Head for each Name/Arity of Predicates, with the module that defines it.
%
%   @error existence_error(procedure, Predicate) if there is no such predicate.
%   @error permission_error(modify, static_procedure, Predicate) unless it is dynamic.

fact_heads(Module:Predicates, Heads) :-
    must_be(list, Predicates),
    maplist(fact_head(Module), Predicates, Heads).

fact_head(Context, Predicate, Definer:Head) :-
    strip_module(Context:Predicate, Module, Indicator),
    must_be(ground, Indicator),
    (   Indicator = Name/Arity, atom(Name), integer(Arity), between(0, 1024, Arity)
    ->  functor(Head, Name, Arity)
    ;   type_error(predicate_indicator, Predicate)
    ),
    (   predicate_property(Module:Head, dynamic)
    ->  predicate_property(Module:Head, implementation_module(Definer))
    ;   predicate_property(Module:Head, defined)
    ->  permission_error(modify, static_procedure, Module:Indicator)
    ;   existence_error(procedure, Module:Indicator)
    ).

%!  follow_facts(+Heads:list, +Buffer) is det.
%
%   Buffer learns of the present clauses of Heads, and of each change until unfollow_facts/1.

follow_facts(Heads, Buffer) :-
    maplist(follow(Buffer), Heads).

% Listening comes first, so that no clause is missed. The buffer ignores one that it knows.
follow(Buffer, Module:Head) :-
    functor(Head, Name, Arity),
    Listener = changed(Buffer, Module),
    sig_atomic(( assertz(listening(Buffer, Module:Name/Arity, Listener)),
                 prolog_listen(Module:Name/Arity, Listener)
               )),
    forall(clause(Module:Head, _, Reference), note_clause(Buffer, Module, Reference, false)).

% A listener that failed would undo the change.
changed(Buffer, Module, Action, Reference) :-
    (   memberchk(Action-InFront, [assertz-false, asserta-true, rollback(retract)-false])
    ->  note_clause(Buffer, Module, Reference, InFront)
    ;   memberchk(Action, [retract, rollback(assertz), rollback(asserta)])
    ->  note_retracted(Buffer, Reference)
    ;   true
    ).

note_clause(Buffer, Module, Reference, InFront) :-
    (   clause(Module:Head, Body, Reference)
    ->  ( Body == true -> Clause = Head ; Clause = (Head :- Body) ),
        note_asserted(Buffer, Reference, Module:Clause, InFront)
    ;   true
    ).

%!  unfollow_facts(+Buffer) is det.

unfollow_facts(Buffer) :-
    sig_atomic(forall(retract(listening(Buffer, Predicate, Listener)),
                      prolog_unlisten(Predicate, Listener))).

%!  is_followed(+Head) is semidet.
%
%   True if some buffer follows Head, which is as fact_heads/2 gives it.

is_followed(Module:Head) :-
    functor(Head, Name, Arity),
    once(listening(_, Module:Name/Arity, _)).
