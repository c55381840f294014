:- module(bt_smv_cells,
          [ variable//2,                % +Id, -Variable
            declare_variable//1,        % +Variable
            element//3,                 % +Id, +Offset, -Value
            set_element//4,             % +Id, +Offset, +Guard, +Value
            element_stem/3,             % +Variable, +Offset, -Stem
            smv_type/2,                 % +Type, -SmvType
            fits_smv/1,                 % +Integer
            memory_cell//5,             % +Key, +Suffix, +Type, +Initial, -Value
            cell_value//2,              % +Key, -Value
            set_cell//3,                % +Key, +Guard, +Value
            initially//1,               % :Goal
            copy_start//0,
            close_cells//0
          ]).
:- use_module(library(apply), [foldl/4, maplist/3]).
:- use_module(library(assoc), [assoc_to_list/2, assoc_to_values/2, empty_assoc/1, map_assoc/3]).
:- use_module(library(lists), [append/3, numlist/3]).
:- use_module(library(terms), [mapsubterms/3]).
:- use_module('../core/library_api', [element_count/2]).
:- use_module(circuit,
              [ count_work//1, declare//4, emit//2, field//2, local_stem//2, lookup//3, refuse//1,
                set_field//2, share//3, store//3
              ]).
:- use_module(identifiers, [stem/2]).
:- use_module(terms, [term_type/2, type_values/2]).

/** <module> The state that a tick reads and writes in order

A cell is an element of a variable, or something that a node remembers even through a halt. It is
kept as `cell(Stem, Start, Value)`: Start is the SMV variable with its value at the start of the
tick (`none` for a transient), and Value the term for what it holds by now. Each write defines a
new name.
*/

:- meta_predicate initially(//, ?, ?).

%!  variable(+Id, -Variable:dict)// is det.
%
%   Variable has the model's `id`, `key`, `storage`, `type` and `definition` (as a compound).

variable(of(_, _), _) -->
    !,
    refuse(expression(of)).
variable(Id, Variable) -->
    field(variables, Variables),
    { arg(Id, Variables, Variable) }.

%!  declare_variable(+Variable)// is det.
%
%   A variable that SMV cannot hold gets no cells, and is refused when it is used.

declare_variable(Variable) -->
    { variable{storage:Storage, type:Type} :< Variable },
    (   { Storage \== derived,
          smv_type(Type, SmvType)
        }
    ->  { element_count(Type, Count),
          Last is Count - 1
        },
        count_work(Count),
        { numlist(0, Last, Offsets) },
        foldl(declare_element(Variable, SmvType), Offsets)
    ;   []
    ).

declare_element(Variable, Type, Offset) -->
    { variable{id:Id, storage:Storage} :< Variable,
      element_stem(Variable, Offset, Stem)
    },
    (   { Storage == transient }
    ->  { Start = none,
          some_value(Type, Value)
        }
    ;   declare(cell(Id, Offset), Stem, Type, Start),
        { Value = Start }
    ),
    store(cells, Id-Offset, cell(Stem, Start, Value)).

some_value(range(Low, _), Low) :- !.
some_value(Type, Value) :- type_values(Type, [Value|_]).

%!  element_stem(+Variable, +Offset, -Stem) is det.

element_stem(Variable, Offset, Stem) :-
    variable{key:Key, type:Type} :< Variable,
    (   atom(Key)
    ->  Name = Key
    ;   Key = local(_, Name)
    ->  true
    ;   stem(Key, Name)
    ),
    indices(Type, Offset, Indices),
    atomic_list_concat([Name|Indices], '_', Stem).

indices(array(_, Type), Offset, [Index|Indices]) :-
    !,
    element_count(Type, Count),
    divmod(Offset, Count, Index, Rest),
    indices(Type, Rest, Indices).
indices(_, _, []).

%!  smv_type(+Type, -SmvType) is semidet.
%
%   SmvType holds the elements of a variable of Type, if anything in SMV does.

smv_type(array(_, Type), SmvType) :-
    smv_type(Type, SmvType).
smv_type(boolean, boolean).
smv_type(between(Low, High), range(Low, High)) :-
    fits_smv(Low),
    fits_smv(High).
smv_type(oneof(Members), set(Set)) :-
    maplist(member_constant, Members, Constants),
    sort(Constants, Set).

member_constant(Member, Constant) :-
    (   integer(Member)
    ->  fits_smv(Member),
        Constant = Member
    ;   Constant = symbol(Member)
    ).

%!  fits_smv(+Integer) is semidet.
%
%   NuSMV computes with 32 bits, and does not notice an overflow.

fits_smv(Integer) :-
    abs(Integer) < 1 << 31.

%!  element(+Id, +Offset, -Value)// is det.
%!  set_element(+Id, +Offset, +Guard, +Value)// is det.

element(Id, Offset, Value) -->
    (   cell_value(Id-Offset, Current)
    ->  { Value = Current }
    ;   variable(Id, Variable),
        refuse(variable(Variable.key, Variable.type))
    ).

set_element(Id, Offset, Guard, Value) -->
    set_cell(Id-Offset, Guard, Value),
    forget_derived.

forget_derived -->
    { empty_assoc(Empty) },
    set_field(derived, Empty).

%!  memory_cell(+Key, +Suffix, +Type, +Initial, -Value)// is det.
%
%   Value is what the node's cell Key holds. The first use declares it.

memory_cell(Key, Suffix, Type, Initial, Value) -->
    (   cell_value(Key, Current)
    ->  { Value = Current }
    ;   local_stem(Suffix, Stem),
        declare(control, Stem, Type, Value),
        emit(initial, init(Value, Initial)),
        store(cells, Key, cell(Stem, Value, Value))
    ).

%!  cell_value(+Key, -Value)// is semidet.

cell_value(Key, Value) -->
    lookup(cells, Key, cell(_, _, Value)).

%!  set_cell(+Key, +Guard, +Value)// is det.
%
%   The cell takes Value if Guard is true. Both are raw terms.

set_cell(Key, Guard, Value) -->
    lookup(cells, Key, cell(Stem, Start, Old)),
    share(Stem, cases([Guard-Value], Old), New),
    store(cells, Key, cell(Stem, Start, New)).

%!  initially(:Goal)// is det.
%
%   The first tick starts with what Goal writes to the cells.

initially(Goal) -->
    field(cells, Cells),
    { map_assoc(blank_cell, Cells, Blank) },
    set_field(cells, Blank),
    call(Goal),
    link_cells(initial, init),
    set_field(cells, Cells),
    forget_derived.

blank_cell(cell(Stem, Start, Old), cell(Stem, Start, Value)) :-
    term_type(Old, Type),
    some_value(Type, Value).

%!  copy_start// is det.
%
%   With N variables, makes variable N + Id stand for what variable Id holds now, as the
%   propositions of the model checker expect.

copy_start -->
    field(variables, Table0),
    field(cells, Cells),
    { compound_name_arguments(Table0, Name, Variables),
      length(Variables, Count),
      maplist(start_variable(Count), Variables, Copies),
      append(Variables, Copies, Both),
      compound_name_arguments(Table, Name, Both),
      assoc_to_list(Cells, Pairs)
    },
    set_field(variables, Table),
    foldl(start_cell(Count), Pairs).

start_variable(Count, Variable, Copy) :-
    Id is Count + Variable.id,
    mapsubterms(start_load(Count), Variable.definition, Definition),
    Copy = Variable.put(_{id:Id, definition:Definition}).

start_load(Count, load(Id, Offset0), load(Copy, Offset)) :-
    Copy is Count + Id,
    mapsubterms(start_load(Count), Offset0, Offset).

start_cell(Count, (Id-Offset)-cell(Stem, _, Value)) -->
    { Copy is Count + Id },
    store(cells, Copy-Offset, cell(Stem, none, Value)).

%!  close_cells// is det.
%
%   The next tick starts with what the cells hold now.

close_cells -->
    link_cells(transition, next).

link_cells(Section, Assignment) -->
    field(cells, Cells),
    { assoc_to_values(Cells, List) },
    foldl(link_cell(Section, Assignment), List).

link_cell(Section, Assignment, cell(_, Start, Value)) -->
    (   { Start == none }
    ->  []
    ;   { Item =.. [Assignment, Start, Value] },
        emit(Section, Item)
    ).
