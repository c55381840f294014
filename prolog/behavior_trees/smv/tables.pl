:- module(bt_smv_tables,
          [ tabulated//3,               % +Formula, -Value, -Fault
            fits_table//1               % +Formula
          ]).
:- use_module(library(apply), [foldl/4, foldl/5, maplist/3]).
:- use_module(library(assoc), [assoc_to_list/2, empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [last/2, member/2]).
:- use_module(library(pairs), [pairs_values/2, transpose_pairs/2]).
:- use_module('../core/library_api', [use_foreign_part/1]).
:- use_module(circuit, [count_work//1, local_stem//2, lookup//3, refuse//1, share//3, store//3]).
:- use_module(terms, [term_type/2, type_size/2, type_values/2]).

/** <module> Tables for what SMV cannot compute

Networks, floats and a few integer operations have no counterpart in SMV. Where their result is an
integer, the engine computes it for every value of what they read, and the model looks it up.

A formula is an expression in the core's typed form that reads nothing but `key(Term)`.
*/

:- use_foreign_part(bt_smv_tables).      % tabulate/3

most_rows(1_000_000).

%!  fits_table(+Formula)// is semidet.

fits_table(Formula) -->
    keys(Formula, _, Keys),
    { row_count(Keys, Rows),
      most_rows(Limit),
      Rows =< Limit
    }.

%!  tabulated(+Formula, -Value, -Fault)// is det.
%
%   Value is the integer that Formula gives, and Fault is true where it raises an error instead.

tabulated(Formula, Value, Fault) -->
    keys(Formula, Expression, Keys),
    (   lookup(tables, Formula, Value-Fault)
    ->  []
    ;   rows(Expression, Keys, Domains, Rows),
        { outcomes(Rows, Values, Faults) },
        lookup_term(table, Keys, Domains, Values, Value),
        lookup_term(undefined, Keys, Domains, Faults, Fault),
        store(tables, Formula, Value-Fault)
    ).

keys(Formula, Expression, Keys) -->
    { empty_assoc(Empty) },
    inputs(Formula, Expression, 0-Empty, _-Numbers),
    { assoc_to_list(Numbers, Pairs),
      transpose_pairs(Pairs, ByNumber),
      pairs_values(ByNumber, Keys)
    }.

inputs(key(Term), input(Number), Count0-Numbers0, Count-Numbers) -->
    !,
    {   get_assoc(Term, Numbers0, Number)
    ->  Count-Numbers = Count0-Numbers0
    ;   Number = Count0,
        Count is Count0 + 1,
        put_assoc(Term, Numbers0, Number, Numbers)
    }.
inputs(Formula, Expression, Seen0, Seen) -->
    { compound(Formula) },
    !,
    count_work(1),
    { compound_name_arguments(Formula, Name, Parts) },
    inputs_of_all(Parts, Arguments, Seen0, Seen),
    { compound_name_arguments(Expression, Name, Arguments) }.
inputs(Atomic, Atomic, Seen, Seen) -->
    [].

inputs_of_all([], [], Seen, Seen) -->
    [].
inputs_of_all([Part|Parts], [Argument|Arguments], Seen0, Seen) -->
    inputs(Part, Argument, Seen0, Seen1),
    inputs_of_all(Parts, Arguments, Seen1, Seen).

row_count(Keys, Rows) :-
    foldl(times_size, Keys, 1, Rows).

times_size(Key, Rows0, Rows) :-
    term_type(Key, Type),
    type_size(Type, Size),
    Rows is Rows0 * Size.

rows(Expression, Keys, Domains, Rows) -->
    { row_count(Keys, Count),
      most_rows(Limit)
    },
    (   { Count > Limit }
    ->  refuse(limit(smv_table_rows(Limit)))
    ;   { Steps is Count // 4 },
        count_work(Steps),
        { maplist(term_type, Keys, Types),
          maplist(type_values, Types, Domains),
          maplist(maplist(typed_constant), Domains, Constants),
          tabulate(Expression, Constants, Rows)
        }
    ).

typed_constant(symbol(Name), symbol(Name)) :- !.
typed_constant(Value, int(Value)) :- integer(Value), !.
typed_constant(Value, bool(Value)).

%   A row with a fault repeats the value before it, which keeps the table short.

outcomes(Rows, Values, Faults) :-
    once(( member(First, Rows), integer(First) ; First = 0 )),
    outcomes(Rows, First, Values, Faults).

outcomes([], _, [], []).
outcomes([Row|Rows], Previous, [Value|Values], [Fault|Faults]) :-
    (   Row == fault
    ->  Value = Previous,
        Fault = true
    ;   Value = Row,
        Fault = false
    ),
    outcomes(Rows, Value, Values, Faults).

lookup_term(Suffix, Keys, Domains, Column, Term) -->
    { decision(Keys, Domains, Raw, Column, []) },
    local_stem(Suffix, Stem),
    share(Stem, Raw, Term).

%   Nested cases, one level for each key, in which neighbours that agree are one case.

decision([], [], Value, [Value|Column], Column).
decision([Key|Keys], [Domain|Domains], Raw, Column0, Column) :-
    foldl(branch(Keys, Domains), Domain, Branches, Column0, Column),
    runs(Branches, Key, Pairs, Else),
    (   Pairs == []
    ->  Raw = Else
    ;   Raw = cases(Pairs, Else)
    ).

branch(Keys, Domains, Value, Value-Raw, Column0, Column) :-
    decision(Keys, Domains, Raw, Column0, Column).

runs([Value-Raw|Branches0], Key, Pairs, Else) :-
    same_branches(Branches0, Raw, Values, Branches),
    (   Branches == []
    ->  Pairs = [],
        Else = Raw
    ;   run_test([Value|Values], Key, Test),
        Pairs = [Test-Raw|Rest],
        runs(Branches, Key, Rest, Else)
    ).

same_branches([Value-Other|Branches0], Raw, [Value|Values], Branches) :-
    Other == Raw,
    !,
    same_branches(Branches0, Raw, Values, Branches).
same_branches(Branches, _, [], Branches).

run_test([Value], Key, Key = Value) :- !.
run_test(Values, Key, Key =< Last) :- last(Values, Last), integer(Last), !.
run_test(Values, Key, within(Key, set(Values))).
