:- module(bt_verify_tables,
          [ tabled_body/5,              % +Box, +Head, +Clauses, +Update, -Body
            negated_table/2,            % +Body, -Negation
            note_call/3,                % +Box, +Caller, +Callee
            note_known_reads/1,         % +Box
            input_changes/2,            % +Box, +Input
            input_is_replaced/2,        % +Box, +Input
            agent_is_replaced/1,        % +Box
            tables_are_abolished/2,     % +Box, +Goal
            note_stale_tables/1,        % +Box
            doubtful_table/2,           % +Box, -Doubt
            forget_tables/1             % +Box
          ]).
:- use_module(library(apply), []).
:- use_module(library(error), []).
:- use_module(library(lists), [member/2, selectchk/3]).
:- use_module(box,
              [ box_setting/2, box_variable/3, is_new_note/2, note/2, noted/2, refuse_hook/2,
                set_box_variable/3
              ]).

/** <module> Tabled predicates in a sandbox

A search jumps from state to state, so the copy of a tabled predicate has tables of its own, which
are abolished whenever something that it may read changes. Its answers are therefore always fresh.

A real agent's are only fresh if its tables are incremental, or it abolishes them in time. So this
module follows what would become of the real tables during a tick, and notes it if they could be
stale when they are used.
*/

:- table
    answer/3,
    best_answer(_, _, _, lattice(better/3)).

:- public answer/3, best_answer/4, better/3, table_is_used/2, has_no_answer/3.

answer(Box, _Indicator, Goal) :-
    call(Box:Goal).

% Only answers for the same Variant are joined, so the arguments with modes are no part of the call.
% The answer carries the goal that joins it with another.
best_answer(Box, Module:_, call(Rules, Variant, Join), joined(Join, Moded)) :-
    Module:'$table_mode'(Head, Variant, Moded),
    Head =.. [_|Arguments],
    Goal =.. [Rules|Arguments],
    call(Box:Goal).

better(joined(Join, Old), joined(_, New), joined(Join, Best)) :-
    call(Join, Old, New, Best).

%!  tabled_body(+Box, +Head, +Clauses, +Join, -Body) is det.
%
%   Body answers the tabled `Module:Head` by the goal Clauses, which has the same arguments. Join is
%   a closure that stands for the predicate's '$table_update'/4.

tabled_body(Box, Module:Head, Clauses, Join,
            ( bt_verify_tables:table_is_used(Box, Indicator), Call )) :-
    functor(Head, Name, Arity),
    Indicator = Module:Name/Arity,
    note(Box, reaches(Indicator, Indicator)),
    forall(noted(Box, calls(Indicator, Callee)), reach(Box, Indicator, Callee)),
    (   predicate_property(Module:Head, tabled(Restraint)),
        compound(Restraint)             % such as max_answers(9), which the copy does not have
    ->  note(Box, outside(Indicator))
    ;   true
    ),
    (   has_modes(Module:Head, Variant, Moded)
    ->  functor(Clauses, Rules, _),
        term_variables(Moded, Outputs),
        Call = ( apply:maplist(error:must_be(var), Outputs),
                 bt_verify_tables:best_answer(Box, Indicator, call(Rules, Variant, Join), Best),
                 Best = joined(_, Moded)
               )
    ;   Call = bt_verify_tables:answer(Box, Indicator, Clauses)
    ).

has_modes(Module:Head, Variant, Moded) :-
    predicate_property(Module:Head, tabled),
    Module:'$table_mode'(Head, Variant, Moded),
    Variant \== Head.

%!  negated_table(+Body, -Negation) is semidet.
%
%   Negation is tnot/1 of a Body of tabled_body/5.

negated_table((Use, bt_verify_tables:answer(Box, Indicator, Goal)),
              (Use, bt_verify_tables:has_no_answer(Box, Indicator, Goal))).

has_no_answer(Box, Indicator, Goal) :-
    tnot(answer(Box, Indicator, Goal)).

%!  note_call(+Box, +Caller, +Callee) is det.
%
%   Callee is a predicate, `agent` for the blackboard and the action's state, or `effect` for a draw
%   or a change.

note_call(Box, Caller, Callee) :-
    (   is_new_note(Box, calls(Caller, Callee))
    ->  findall(Table, noted(Box, reaches(Caller, Table)), Tables),
        forall(member(Table, Tables), reach(Box, Table, Callee))
    ;   true
    ).

reach(Box, Table, Predicate) :-
    (   is_new_note(Box, reaches(Predicate, Table))
    ->  (   Box:'$fact'(_, _, Predicate, _),
            box_setting(Box, purpose(search))
        ->  refuse_hook(Box, table_reads(Table, Predicate))
        ;   true
        ),
        findall(Callee, noted(Box, calls(Predicate, Callee)), Callees),
        forall(member(Callee, Callees), reach(Box, Table, Callee))
    ;   true
    ).

%!  note_known_reads(+Box) is det.
%
%   A search learns that a table reads one of the facts only when it first gets there. The ticks
%   before may have left that table stale, so the search starts again with a setting that says so.

note_known_reads(Box) :-
    forall(box_setting(Box, table_reads(Table, Predicate)),
           ( note(Box, reaches(Predicate, Table)), set_box_variable(Box, has_tables, true) )).

% The real tables of a predicate are `empty`, `fresh` or `stale`. Until a tick does something to
% them they are as earlier ticks left them, and have no entry.
table_is_used(Box, Table) :-
    set_box_variable(Box, has_tables, true),
    (   real_tables(Box, Table, Status)
    ->  (   Status == stale
        ->  note(Box, inherits(Table)),
            note(Box, leaves_stale(Table))
        ;   set_real_tables(Box, Table, fresh)
        )
    ;   note(Box, inherits(Table))
    ).

real_tables(Box, Table, Status) :-
    box_variable(Box, checks, Checks),
    (   memberchk(tables(Table, Own), Checks)
    ->  Status = Own
    ;   memberchk(tables(all, Status), Checks)
    ).

set_real_tables(Box, Table, Status) :-
    box_variable(Box, checks, Checks),
    (   selectchk(tables(Table, _), Checks, Others)
    ->  true
    ;   Others = Checks
    ),
    set_box_variable(Box, checks, [tables(Table, Status)|Others]).

%!  input_changes(+Box, +Input) is det.
%!  input_is_replaced(+Box, +Input) is det.
%
%   Input is a dynamic predicate or `agent`. A hook is about to change it, or the search is.

input_changes(Box, Input) :-
    input_is_replaced(Box, Input),
    forall(( noted(Box, reaches(Input, Table)),
             \+ real_tables(Box, Table, empty),
             \+ ( is_kept_up_to_date(Input), is_kept_up_to_date(Table) )
           ),
           set_real_tables(Box, Table, stale)).

input_is_replaced(Box, Input) :-
    forall(noted(Box, reaches(Input, Table)), abolish_copies(Box, Table)).

%!  agent_is_replaced(+Box) is det.
%
%   Abolishes the tables that depend on more than the facts.

agent_is_replaced(Box) :-
    (   box_variable(Box, has_tables, true)
    ->  input_is_replaced(Box, agent),
        input_is_replaced(Box, effect)
    ;   true
    ).

% abolish_table_subgoals/1 misses a table with modes, which is kept under a shorter goal.
abolish_copies(Box, Table) :-
    abolish_table_subgoals(answer(Box, Table, _)),
    '$table_mode'(best_answer(Box, Table, _, _), Variant, _),
    forall(( '$tbl_variant_table'(Tables), trie_gen(Tables, bt_verify_tables:Variant, Answers) ),
           '$tbl_destroy_table'(Answers)).

is_kept_up_to_date(Module:Name/Arity) :-
    functor(Head, Name, Arity),
    member(Kind, [incremental, monotonic]),
    (   predicate_property(Module:Head, Kind)
    ;   predicate_property(Module:Head, tabled(Kind))
    ),
    !.

%!  tables_are_abolished(+Box, +Goal) is det.
%
%   A hook has called Goal, which abolishes tables.

tables_are_abolished(Box, Goal) :-
    agent_is_replaced(Box),
    (   box_setting(Box, purpose(replay))
    ->  call(Goal)
    ;   Goal \= _:abolish_all_tables,
        Goal \= _:abolish_nonincremental_tables
    ->  forall(( noted(Box, reaches(Table, Table)), is_emptied(Goal, Table) ),
               set_real_tables(Box, Table, empty))
    ;   box_variable(Box, checks, Checks),
        findall(Check, ( member(Check, Checks), Check \= tables(_, _) ), Others),
        set_box_variable(Box, checks, [tables(all, empty)|Others])
    ).

is_emptied(Context:Goal, Module:Name/Arity) :-
    functor(Head, Name, Arity),
    (   Goal = abolish_table_subgoals(Subgoal)
    ->  strip_module(Context:Subgoal, Caller, Given),
        Given =@= Head,
        predicate_property(Caller:Head, implementation_module(Module)),
        \+ has_modes(Module:Head, _, _)
    ;   predicate_property(Module:Head, tabled(shared))
    ->  Goal == abolish_shared_tables
    ;   memberchk(Goal, [abolish_private_tables, abolish_module_tables(Module)])
    ).

%!  note_stale_tables(+Box) is det.
%
%   A tick or a call of the environment has ended.

note_stale_tables(Box) :-
    box_variable(Box, checks, Checks),
    forall(member(tables(Table, stale), Checks), note(Box, leaves_stale(Table))).

%!  doubtful_table(+Box, -Doubt) is nondet.
%
%   Doubt is `fresh_table(Indicator)`: a real agent may get other answers from that table.

doubtful_table(Box, fresh_table(Table)) :-
    noted(Box, inherits(Table)),
    once(( noted(Box, leaves_stale(Table))
         ; noted(Box, reaches(effect, Table))
         ; noted(Box, reaches(agent, Table))
         )).

%!  forget_tables(+Box) is det.

forget_tables(Box) :-
    abolish_copies(Box, _).
