:- module(bt_behaverify_variables,
          [ declare_variable/4          % +Declaration, +Key, +Scope, -Variable
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(assoc), [get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [list_to_set/2, max_list/2, min_list/2]).
:- autoload(library(occurs), [sub_term/2]).
:- use_module(assignments).
:- use_module(expressions, [arguments/3, constant/4, constants/3, integer_between/5]).
:- use_module(functions, [converted/4, known/1]).
:- use_module(problems, [refuse/2]).
:- use_module(scope, [bind/4, count_terms/3, term_count/2]).
:- use_module(store, [declare/3]).
:- use_module(cases, [first_match/3]).

/** <module> From BehaVerify's variables to blackboard declarations
*/

%!  declare_variable(+Declaration, +Key, +Scope, -Variable) is det.
%
%   Adds the variable to the store as Key.

declare_variable(Parsed, Key, Scope0, Variable) :-
    Parsed = variable{at: At, name: Name, owner: Owner, form: Form, shape: Shape, given: Given},
    Variable = variable{key: Key, owner: Owner, kind: Kind, type: Type, size: Size,
                        contents: Contents},
    ( Form = stored(_, _) -> Choices = true ; Choices = false ),
    Scope = Scope0.put(_{place: declaration, choices: Choices}),
    size(Shape, At, Scope, Size),
    (   Form = stored(Kind, Domain)
    ->  domain(Domain, Scope, Type, CellType),
        definition(Given, At, Name, CellType, Variable, Scope, Initial),
        ( Size == scalar -> StoredType = CellType ; StoredType = array(Size, CellType) ),
        Contents = stored,
        declare(Scope.store, Owner, var(Key, StoredType, Initial)),
        ( is_list(Initial) -> Cells = Initial ; Cells = [Initial] ),
        maplist(within_domain(At, CellType), Cells),
        maplist(may_hold(At, Key, Scope), Cells)
    ;   Kind = defined,
        (   Form = defined(Type)
        ->  definition(Given, At, Name, none, Variable, Scope, Definition)
        ;   network(Form, Given, Size, Scope, Type, Definition)
        ),
        defined(Definition, Variable, Scope, Declaration),
        declare(Scope.store, Owner, Declaration)
    ).

size(scalar, _, _, scalar).
size(array(Code), At, Scope, Size) :-
    integer_between(Code, 1, inf, Scope, Size),
    count_terms(At, Size, Scope).

domain(all(bool), _, bool, boolean).
domain(all(int), _, int, integer).
domain(all(real), _, real, float).
domain(range(LowCode, HighCode), Scope, int, between(Low, High)) :-
    constant(LowCode, int, Scope, Low),
    integer_between(HighCode, Low, inf, Scope, High).
domain(set(Codes), Scope, Type, CellType) :-
    members(Codes, Scope, Type, All),
    list_to_set(All, Members),
    (   Type == int,
        min_list(Members, Low),
        max_list(Members, High),
        length(Members, Count),
        Count =:= High - Low + 1
    ->  CellType = between(Low, High)
    ;   CellType = oneof(Members)
    ).

members(Codes, Scope, Type, Members) :-
    constants(Codes, Scope, Arguments),
    (   Arguments = [_-(First-_)|_]
    ->  ( First == int -> Type = int ; Type = enum ),
        maplist(member_value(Type), Arguments, Members)
    ;   Codes = [Code|_],
        arg(1, Code, At),
        refuse(At, type_error(behaverify(scalar), nothing))
    ).

member_value(Type, At-Value, Member) :-
    (   Value = text-Text
    ->  refuse(At, existence_error(behaverify(enumeration), Text))
    ;   converted(At, Value, Type, Member)
    ).

%   The core would find this too, but could not say where in the file it is.
within_domain(At, Type, Value) :-
    (   integer(Value),
        (   Type = between(Low, High)
        ->  \+ between(Low, High, Value)
        ;   Type = oneof(Members),
            \+ memberchk(Value, Members)
        )
    ->  refuse(At, domain_error(behaverify(Type), Value))
    ;   true
    ).

defined(Definition, Variable, Scope, Declaration) :-
    variable{key: Key, type: Type, size: Size, contents: Contents} :< Variable,
    (   Size == scalar,
        typed(Type, Scope, Definition, Value),
        known(Value)
    ->  Contents = known(Value),
        Declaration = const(Key, Definition)
    ;   Size \== scalar,
        maplist(typed(Type, Scope), Definition, Values),
        maplist(known, Values)
    ->  compound_name_arguments(Cells, cells, Values),
        Contents = known_cells(Cells),
        Declaration = const(Key, Definition)
    ;   Contents = stored,
        Declaration = derived(Key, Definition)
    ).

typed(Type, Scope, Expression, Value) :-
    (   Type == enum,
        atom(Expression),
        get_dict(Expression, Scope.names, value(symbol-Expression))
    ->  Value = symbol-Expression
    ;   Value = Type-Expression
    ).

%   definition(+Given, +At, +Name, +CellType, +Variable, +Scope, -Definition): an expression, or
%   for an array a list of them.

definition(Given, At, Name, CellType, Variable, Scope, Definition) :-
    variable{type: Type, size: Size} :< Variable,
    (   Size == scalar
    ->  (   Given = assign(_, _)
        ->  assigned(Given, Type, Scope, Definition)
        ;   refuse(At, type_error(behaverify(scalar), array))
        )
    ;   Given = cells(Assign, Entries),
        Assign \== none
    ->  assigned(Assign, Type, Scope, Default),
        entry_values(Entries, Type, Size, Scope, Pairs),
        (   Pairs == [],
            CellType \== none
        ->  Definition = Default
        ;   cells(At, Size, Pairs, Default, Scope, Definition)
        )
    ;   Given = iterative(_, _, _)
    ->  iteration(At, Given, Size, Scope, Iteration),
        indices(Size, Indices),
        compound_name_arity(Earlier, cells, Size),
        ( mentions(Given, Name) -> Self = self(Name, CellType, Earlier) ; Self = none ),
        maplist(iterative_cell(Iteration, Self, Variable, Scope), Indices, Definition)
    ;   refuse(At, type_error(behaverify(array), scalar))
    ).

%   Where an index is written twice, the first wins.
cells(At, Size, Pairs, Default, Scope, Cells) :-
    indices(Size, Indices),
    (   maplist(constant_index, Pairs)
    ->  term_count(Default, Terms),
        count_terms(At, Size * Terms, Scope),
        sort(1, @<, Pairs, Firsts),
        list_to_assoc(Firsts, Table),
        maplist(listed_cell(Table, Default), Indices, Cells)
    ;   term_count(Default-Pairs, Terms),
        count_terms(At, Size * Terms, Scope),
        maplist(computed_cell(Pairs, Default), Indices, Cells)
    ).

constant_index(Index-_) :-
    integer(Index).

listed_cell(Table, Default, Index, Cell) :-
    ( get_assoc(Index, Table, Cell) -> true ; Cell = Default ).

computed_cell(Pairs, Default, Index, Cell) :-
    maplist(index_case(Index), Pairs, Cases),
    first_match(Cases, Default, Cell).

index_case(Index, Written-Value, (Written =:= Index)-Value).

%   A declaration cannot read itself, so a cell that later cells may read gets a name of its own.
iterative_cell(Iteration, none, Variable, Scope, Index, Cell) :-
    !,
    iterated(Iteration, Variable.type, Scope, Index, Cell).
iterative_cell(Iteration, self(Name, CellType, Earlier), Variable, Scope0, Index, Cell) :-
    variable{key: Key, owner: Owner, type: Type} :< Variable,
    bind(Name, variable(Variable.put(contents, first_cells(Index, Earlier))), Scope0, Scope),
    iterated(Iteration, Type, Scope, Index, Expression),
    (   atomic(Expression)
    ->  Cell = Expression
    ;   format(atom(Cell), '~w[~d]', [Key, Index]),
        (   sub_term(any(_), Expression)
        ->  declare(Scope.store, Owner, var(Cell, CellType, Expression))
        ;   declare(Scope.store, Owner, derived(Cell, Expression))
        )
    ),
    typed(Type, Scope, Cell, Value),
    Position is Index + 1,
    arg(Position, Earlier, Value).

mentions(Term, Name) :-
    once(sub_term(name(_, Name, _), Term)).

network(Form, network(InputCodes, Source), Size, Scope, Type, Definition) :-
    arguments(InputCodes, Scope.put(dialect, python), Arguments),
    maplist(network_input, Arguments, Inputs),
    network_file(Source, Scope, File),
    (   Form = classifier(Codes)
    ->  members(Codes, Scope, Type, Classes),
        Definition = classify(File, Inputs, Classes)
    ;   Form = regressor(Type),
        arg(1, Source, At),
        term_count(Inputs, Terms),
        count_terms(At, Size * Terms, Scope),
        indices(Size, Outputs),
        maplist(regression(Type, File, Inputs), Outputs, Definition)
    ).

network_input(At-(Type-Input), Input) :-
    (   memberchk(Type, [int, real])
    ->  true
    ;   refuse(At, type_error(behaverify(number), Type))
    ).

network_file(Source, Scope, File) :-
    constant(Source, text, Scope, Relative),
    absolute_file_name(Relative, Path, [relative_to(Scope.directory), expand(false)]),
    (   exists_file(Path)
    ->  atom_string(Path, File)
    ;   arg(1, Source, At),
        refuse(At, existence_error(source_sink, Path))
    ).

regression(int, File, Inputs, Output, truncate(regress(File, Inputs, Output))).
regression(real, File, Inputs, Output, regress(File, Inputs, Output)).
