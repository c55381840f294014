:- module(bt_behaverify_store,
          [ empty_store/1,              % -Store
            declare/3,                  % +Store, +Owner, +Declaration
            temporary/2,                % +Store, -Name
            disjoint_symbols/5,         % +Store, +Left, +Right, -LeftSymbols, -RightSymbols
            declare_symbols/2,          % +Store, +Symbols
            write_site//3,              % +Store, +Key, +Values
            staged/5,                   % +Store, +When, +Stage, +Key, -Staged
            close_store/4               % +Store, -Options, -Prologue, -Epilogue
          ]).
:- use_module(library(apply), [foldl/4, maplist/2, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(library(lists), [member/2, reverse/2]).
:- use_module(library(ordsets), [ord_disjoint/2, ord_subtract/3, ord_union/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(ranges, [wider_types/3]).

/** <module> The blackboard being generated, and the stages of its variables

Stage K of a variable is its value after the K-th statement that can write it, whether or not that
statement ran. Only a stage that the model reads is made: a transient `x@K`, copied from `x` at the
start of the tick and after each of the first K write sites. The specifications come last, so each
write site leaves a gap in its list of statements, which close_store/4 fills.

The store is updated in place.
*/

%!  empty_store(-Store:dict) is det.

empty_store(store{declarations: [], entries: Entries, writes: [], temporaries: 0}) :-
    empty_assoc(Entries).

push(Field, Dict, Item) :-
    get_dict(Field, Dict, Items),
    b_set_dict(Field, Dict, [Item|Items]).

%!  declare(+Store, +Owner, +Declaration) is det.
%
%   Adds a declaration of the core library, on behalf of `bl`, `env` or `local`.

declare(Store, Owner, Declaration) :-
    ( Owner == env -> Section = environment ; Section = blackboard ),
    arg(1, Declaration, Key),
    ( declared_symbols(Declaration, Store, Symbols) -> true ; Symbols = [] ),
    Entry = entry{ section: Section, declaration: Declaration, symbols: Symbols,
                   count: 0, gaps: [], stages: [] },
    push(declarations, Store, Entry),
    enter(Store, Key, Entry).

enter(Store, Key, Entry) :-
    put_assoc(Key, Store.entries, Entry, Entries),
    b_set_dict(entries, Store, Entries).

declared_symbols(Declaration, Store, Symbols) :-
    arg(2, Declaration, Definition),
    (   functor(Declaration, _, 2)
    ->  symbols(Store, Definition, Symbols)
    ;   ( Definition = oneof(Members) ; Definition = array(_, oneof(Members)) )
    ->  symbols(Store, Members, Symbols)
    ).

%!  declare_symbols(+Store, +Symbols:ordset) is det.
%
%   The core knows an atom only from a oneof/1, so those that are in no domain get one.

declare_symbols(Store, Symbols) :-
    findall(Symbol,
            ( member(Entry, Store.declarations),
              get_dict(declaration, Entry, var(_, _, _)),
              get_dict(symbols, Entry, Domain),
              member(Symbol, Domain)
            ),
            All),
    sort(All, Known),
    (   ord_subtract(Symbols, Known, [First|Others])
    ->  declare(Store, env, transient('other enumerations', oneof([First|Others]), First))
    ;   true
    ).

%!  disjoint_symbols(+Store, +Left, +Right, -LeftSymbols, -RightSymbols) is semidet.
%
%   Left and Right are expressions that give enumerations, and never the same one. The core takes
%   it for a mistake to compare or assign them.

disjoint_symbols(Store, Left, Right, LeftSymbols, RightSymbols) :-
    symbols(Store, Left, LeftSymbols),
    symbols(Store, Right, RightSymbols),
    ord_disjoint(LeftSymbols, RightSymbols).

symbols(Store, Expression, Symbols) :-
    (   \+ atom(Expression)
    ->  outcomes(Expression, Outcomes),
        maplist(symbols(Store), Outcomes, Sets),
        ord_union(Sets, Symbols)
    ;   get_assoc(Expression, Store.entries, Entry)
    ->  Symbols = Entry.symbols,
        Symbols \== []
    ;   \+ memberchk(Expression, [true, false]),
        Symbols = [Expression]
    ).

outcomes([First|Others], [First|Others]).
outcomes((_ -> Then ; Else), [Then|Later]) :-
    ( Else = (_ -> _ ; _) -> outcomes(Else, Later) ; Later = [Else] ).
outcomes(any(Choices), [Choices]).
outcomes(nth0(_, Array), [Array]).
outcomes(before(Expression), [Expression]).
outcomes(classify(_, _, Classes), Classes).

%!  temporary(+Store, -Name:atom) is det.

temporary(Store, Name) :-
    Count is Store.temporaries + 1,
    b_set_dict(temporaries, Store, Count),
    atom_concat('temporary ', Count, Name).

%!  write_site(+Store, +Key, +Values:list)// is det.
%
%   Follows the statements that give Key one of Values. Call it in the order of a tick.

write_site(Store, Key, Values, Gap, Rest) :-
    get_assoc(Key, Store.entries, Entry),
    Count is Entry.count + 1,
    b_set_dict(count, Entry, Count),
    push(gaps, Entry, gap(Count, Gap, Rest)),
    push(writes, Store, Key-Values).

%!  staged(+Store, +When, +Stage:nonneg, +Key, -Staged) is det.
%
%   Staged names the value of Key at Stage. When is `during_tick` or `after_tick`.

staged(Store, When, Stage, Key, Staged) :-
    (   get_assoc(Key, Store.entries, Entry)
    ->  staged(Entry.declaration, Entry, Store, When, Stage, Staged)
    ;   Staged = Key
    ).

staged(const(Key, _), _, _, _, _, Key).
staged(var(Key, _, _), Entry, Store, When, Stage, Staged) :-
    (   When == after_tick,
        Stage >= Entry.count
    ->  Staged = Key
    ;   memberchk(Stage-Known, Entry.stages)
    ->  Staged = Known
    ;   stage_key(Key, Stage, Staged),
        enter(Store, Staged, Entry),
        push(stages, Entry, Stage-Staged)
    ).
staged(derived(Key, Expression), Entry, Store, When, Stage, Staged) :-
    (   memberchk(Stage-Known, Entry.stages)
    ->  Staged = Known
    ;   staged_expression(Store, When, Stage, Expression, Restaged),
        (   Restaged == Expression
        ->  Staged = Key
        ;   stage_key(Key, Stage, Staged),
            declare(Store, env, derived(Staged, Restaged))
        ),
        push(stages, Entry, Stage-Staged)
    ).

staged_expression(Store, When, Stage, Expression, Staged) :-
    (   atom(Expression)
    ->  staged(Store, When, Stage, Expression, Staged)
    ;   compound(Expression)
    ->  compound_name_arguments(Expression, Name, Arguments),
        maplist(staged_expression(Store, When, Stage), Arguments, StagedArguments),
        compound_name_arguments(Staged, Name, StagedArguments)
    ;   Staged = Expression
    ).

stage_key(Key, Stage, Staged) :-
    atomic_list_concat([Key, @, Stage], Staged).

%!  close_store(+Store, -Options:list, -Prologue:list, -Epilogue:list) is det.
%
%   Options declare everything. The statements of Prologue must begin each tick, and those of
%   Epilogue end it.

close_store(Store, Options, Prologue, Epilogue) :-
    reverse(Store.declarations, Entries),
    maplist(get_dict(declaration), Entries, Declarations),
    reverse(Store.writes, Writes),
    wider_types(Declarations, Writes, Wider),
    foldl(close_entry(Wider), Entries, lists(Pairs, Prologue, Epilogue), lists([], [], [])),
    group_pairs_by_key(Pairs, Sections),
    maplist(section_option, Sections, Options).

section_option(Section-Declarations, Option) :-
    Option =.. [Section, Declarations].

close_entry(Wider, Entry, lists(Pairs0, Prologue0, Epilogue0), lists(Pairs, Prologue, Epilogue)) :-
    Section = Entry.section,
    (   Entry.declaration = var(Key, Declared, Initial)
    ->  msort(Entry.stages, Stages),
        ( get_assoc(Key, Wider, Type) -> true ; Type = Declared ),
        Pairs0 = [Section-var(Key, Type, Initial)|Pairs1],
        foldl(stage_declaration(Section, Type), Stages, Pairs1, Pairs2),
        foldl(stage_copy(Key, Type, 0), Stages, Prologue0, Prologue),
        maplist(fill_gap(Key, Type, Stages), Entry.gaps),
        (   Type == Declared
        ->  Pairs2 = Pairs,
            Epilogue0 = Epilogue
        ;   stage_key(Key, end, End),
            stage_declaration(environment, Declared, end-End, Pairs2, Pairs),
            copy(Key, Type, End, Epilogue0, Epilogue)
        )
    ;   Pairs0 = [Section-Entry.declaration|Pairs],
        Prologue0 = Prologue,
        Epilogue0 = Epilogue
    ).

stage_declaration(Section, Type, _-Staged) -->
    { some_value(Type, Value) },
    [Section-transient(Staged, Type, Value)].

some_value(boolean, false).
some_value(integer, 0).
some_value(float, 0.0).
some_value(between(Low, _), Low).
some_value(oneof([First|_]), First).
some_value(array(_, Type), Value) :-
    some_value(Type, Value).

fill_gap(Key, Type, Stages, gap(Site, Gap, Rest)) :-
    foldl(stage_copy(Key, Type, Site), Stages, Gap, Rest).

stage_copy(Key, Type, Site, Stage-Staged) -->
    ( { Stage >= Site } -> copy(Key, Type, Staged) ; [] ).

copy(Key, Type, Copy) -->
    (   { Type = array(Size, _) }
    ->  { Last is Size - 1,
          findall(nth0(Index, Key), between(0, Last, Index), Cells)
        },
        [Copy := Cells]
    ;   [Copy := Key]
    ).
