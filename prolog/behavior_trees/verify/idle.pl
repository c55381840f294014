:- module(bt_verify_idle,
          [ idle_variables/4,           % +Model, +Tests, +ReadKeys, -Variables
            key_in_hook/2               % +Key, -Short
          ]).
:- use_module(library(apply), [foldl/4, include/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [member/2]).
:- use_module(library(ordsets), [ord_memberchk/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module('../core/library_api', [element_type/2]).

/** <module> Variables that no decision and no proposition depends on

Such a variable, an odometer for instance, can leave the state. It may be read, but only to compute
another idle variable, and only by operations that cannot fail except by overflow.

The analysis lists `needed(Id)` for each other read, and `Target-Source` for each such computation.
*/

%!  idle_variables(+Model, +Tests:list, +ReadKeys:list, -Variables:list) is det.
%
%   Variables are the model's terms for the idle numbers that something assigns to. Tests are the
%   propositions' expressions, and ReadKeys the variables that hooks read.

idle_variables(Model, Tests, ReadKeys, Idle) :-
    model{nodes:Nodes, variables:Variables, environment_update:Update} :< Model,
    compound_name_arguments(Table, variables, Variables),
    (   \+ memberchk(node(_, _, call_tree(_), _, _), Nodes),    % a plan may read anything
        phrase(( foldl(node(Table), Nodes),
                 block(Table, Update),
                 foldl(variable(ReadKeys), Variables),
                 needed(Tests)
               ),
               Uses)
    ->  length(Variables, Count),
        findall(Id, ( member(needed(Read), Uses), Id is (Read - 1) mod Count + 1 ), Roots),
        findall(Target-Source, member(Target-Source, Uses), Edges),
        sort(Edges, Sorted),
        group_pairs_by_key(Sorted, Groups),
        list_to_assoc(Groups, Sources),
        functor(Marks, marks, Count),
        mark(Roots, Sources, Marks),
        findall(Id, member(assigned(Id), Uses), Targets),
        sort(Targets, Assigned),
        include(is_idle(Marks, Assigned), Variables, Idle)
    ;   Idle = []
    ).

mark([], _, _).
mark([Id|Ids], Sources, Marks) :-
    arg(Id, Marks, Mark),
    (   var(Mark),
        Mark = needed,
        get_assoc(Id, Sources, More)
    ->  mark(More, Sources, Marks)
    ;   Mark = needed
    ),
    mark(Ids, Sources, Marks).

is_idle(Marks, Assigned, variable(Id, _, _, _, _, _)) :-
    arg(Id, Marks, Mark),
    var(Mark),
    ord_memberchk(Id, Assigned).

node(Table, node(_, _, Kind, _, _)) -->
    (   { Kind = update(Statements, Status) }
    ->  block(Table, Statements),
        needed(Status)
    ;   needed(Kind)
    ).

variable(ReadKeys, variable(Id, Key, Side, Storage, Type, Definition)) -->
    (   { Storage == persistent,
          memberchk(Side, [blackboard, environment, local]),
          \+ ( key_in_hook(Key, Read), memberchk(Read, ReadKeys) ),
          element_type(Type, Element),
          memberchk(Element, [integer, float, between(_, _)])
        }
    ->  []
    ;   [needed(Id)],
        needed(Definition)
    ).

%!  key_in_hook(+Key, -Short) is multi.
%
%   A hook may name the variable Key as Short, since one in a scope can leave that scope out.

key_in_hook(Key, Key).
key_in_hook(_:Inner, Short) :-
    key_in_hook(Inner, Short).

% Fails for any other statement, such as a loop or one that a library has added.
block(Table, Statements) -->
    foldl(statement(Table), Statements).

statement(Table, assign(Id, _, Offset, Values)) -->
    { integer(Id) },
    needed(Offset),
    foldl(assigned(Table, Id), Values).
statement(Table, fill(Id, _, Value)) -->
    assigned(Table, Id, Value).
statement(_, let(_, Value)) -->
    needed(Value).
statement(Table, cases(Tests, Blocks)) -->
    needed(Tests),
    foldl(block(Table), Blocks).

assigned(Table, Id, Value) -->
    [assigned(Id)],
    { arg(Id, Table, variable(_, _, _, _, Type, _)),
      element_type(Type, Element)
    },
    (   { always_fits(Value, Element) }
    ->  computed(Id, Value)
    ;   needed(Value)
    ).

always_fits(_, integer).
always_fits(_, float).
always_fits(apply(mod, [_, int(Modulus)]), between(Low, High)) :-
    Low =< 0,
    High >= Modulus - 1,
    Modulus > 0.

computed(Target, Value) -->
    (   { Value = load(Source, Offset) }
    ->  [Target-Source],
        needed(Offset)
    ;   { Value = apply(Operation, Operands), is_total(Operation, Operands) }
    ->  foldl(computed(Target), Operands)
    ;   needed(Value)
    ).

is_total(mod, [_, int(Modulus)]) => Modulus > 0.
is_total(Operation, _) =>
    memberchk(Operation, [+, -, min, max, neg, abs, float, 'f+', 'f-', fmin, fmax, fneg, fabs]).

needed(Term) -->
    (   { compound(Term) }
    ->  (   { Term = load(Id, _), integer(Id) }
        ->  [needed(Id)]
        ;   []
        ),
        { compound_name_arguments(Term, _, Arguments) },
        foldl(needed, Arguments)
    ;   []
    ).
