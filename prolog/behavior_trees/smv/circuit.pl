:- module(bt_smv_circuit,
          [ new_circuit/3,              % +Fields, +Symbols, -Circuit
            field//2,                   % +Key, -Value
            set_field//2,               % +Key, +Value
            lookup//3,                  % +Table, +Key, -Value
            store//3,                   % +Table, +Key, +Value
            push//2,                    % +List, +Item
            pushed_by//3,               % +List, :Goal, -Items
            emit//2,                    % +Section, +Item
            fresh_name//2,              % +Stem, -Name
            declare//4,                 % +Section, +Stem, +Type, -Variable
            define//3,                  % +Stem, +Raw, -Term
            share//3,                   % +Stem, +Raw, -Term
            tie//3,                     % +Stem, +Term, -Variable
            at_site//3,                 % +Id, +Rounds, +Stem
            local_stem//2,              % +Suffix, -Stem
            choose//3,                  % +Suffix, +Type, -Choice
            fault//1,                   % +Raw
            count_work//1,              % +Steps
            refuse//1                   % +Problem
          ]).
:- use_module(library(apply), [foldl/5, maplist/2]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, put_assoc/4]).
:- use_module(identifiers, [identifier/2]).
:- use_module(terms, [is_constant/1, simplified/2, term_type/2]).

/** <module> The SMV model under construction

A tick is executed once, on terms instead of values. The circuit collects the variables and
definitions that this needs. It is a dict, which the nonterminals here thread through grammar rules.
*/

:- meta_predicate pushed_by(+, //, -, ?, ?).

%!  new_circuit(+Fields:dict, +Symbols:list(atom), -Circuit) is det.
%
%   Nothing in Circuit will be named like one of Symbols.

new_circuit(Fields, Symbols, Circuit) :-
    empty_assoc(Empty),
    put_dict(Fields,
             circuit{items:[], faults:[], visits:[], acts:[], keeps:[], cooldowns:[], steps:0,
                     site:site(0, [], start, 0), choice_section:control,
                     names:Empty, shared:Empty, choices:Empty, tables:Empty, cells:Empty,
                     derived:Empty, temporaries:Empty, memories:Empty, tied:Empty},
             Blank),
    foldl(fresh_name, Symbols, _, Blank, Circuit).

%!  field(+Key, -Value)// is det.
%!  set_field(+Key, +Value)// is det.

field(Key, Value, Circuit, Circuit) :-
    get_dict(Key, Circuit, Value).

set_field(Key, Value, Circuit0, Circuit) :-
    put_dict(Key, Circuit0, Value, Circuit).

%!  lookup(+Table, +Key, -Value)// is semidet.
%!  store(+Table, +Key, +Value)// is det.
%
%   Use a field that holds an association list.

lookup(Table, Key, Value) -->
    field(Table, Assoc),
    { get_assoc(Key, Assoc, Value) }.

store(Table, Key, Value) -->
    field(Table, Assoc0),
    { put_assoc(Key, Assoc0, Value, Assoc) },
    set_field(Table, Assoc).

%!  push(+List, +Item)// is det.
%!  pushed_by(+List, :Goal, -Items)// is det.
%
%   Use a field that holds a list. pushed_by//3 takes out again what Goal pushed.

push(List, Item) -->
    field(List, Items),
    set_field(List, [Item|Items]).

pushed_by(List, Goal, Items) -->
    field(List, Before),
    set_field(List, []),
    call(Goal),
    field(List, Items),
    set_field(List, Before).

%!  emit(+Section, +Item)// is det.
%
%   Adds Item to the text. Sections and items are those of writer.pl.

emit(Section, Item) -->
    count_work(1),
    push(items, Section-Item).

%!  fresh_name(+Stem, -Name)// is det.
%
%   The names made from one Stem are Stem, `Stem#1`, `Stem#2` and so on.

fresh_name(Stem, Name) -->
    { identifier(Stem, Identifier) },
    (   lookup(names, Stem, Used)
    ->  { atomic_list_concat([Identifier, #, Used], Name) }
    ;   { Used = 0, Name = Identifier }
    ),
    { Count is Used + 1 },
    store(names, Stem, Count).

%!  declare(+Section, +Stem, +Type, -Variable)// is det.

declare(Section, Stem, Type, name(Name, Type)) -->
    fresh_name(Stem, Name),
    emit(Section, variable(Name, Type)),
    store(tied, name(Name, Type), name(Name, Type)).

%!  define(+Stem, +Raw, -Term)// is det.
%
%   Gives Raw a name. Term is that name, or the value if it is a constant.

define(Stem, Raw, Term) -->
    { simplified(Raw, Value) },
    fresh_name(Stem, Name),
    emit(definitions, definition(Name, Value)),
    {   is_constant(Value)
    ->  Term = Value
    ;   term_type(Value, Type),
        Term = name(Name, Type)
    }.

%!  share(+Stem, +Raw, -Term)// is det.
%
%   Term has the value of Raw, and is short enough to be written several times.

share(Stem, Raw, Term) -->
    { simplified(Raw, Value) },
    (   { is_short(Value) }
    ->  { Term = Value }
    ;   lookup(shared, Value, Known)
    ->  { Term = Known }
    ;   define(Stem, Value, Term),
        store(shared, Value, Term)
    ).

is_short(Term) :- is_word(Term), !.
is_short(not(Term)) :- is_word(Term).
is_short(A = B) :- is_word(A), is_word(B).
is_short(arithmetic(_, Operands, _, _)) :- maplist(is_word, Operands).

is_word(Term) :- is_constant(Term), !.
is_word(name(_, _)).

%!  tie(+Stem, +Term, -Variable)// is det.
%
%   Variable always equals Term. NuSMV expands a definition wherever it is used, but not this.

tie(Stem, Term, Variable) -->
    (   { is_constant(Term) }
    ->  { Variable = Term }
    ;   lookup(tied, Term, Known)
    ->  { Variable = Known }
    ;   { term_type(Term, Type) },
        declare(tied, Stem, Type, Variable),
        { Variable = name(Name, _) },
        emit(ties, definition(Name, Term)),
        store(tied, Term, Variable)
    ).

%!  at_site(+Id, +Rounds, +Stem)// is det.
%
%   What follows belongs to node Id, or to no node if that is 0. Rounds tells apart the visits that
%   the node can get within one tick.

at_site(Id, Rounds, Stem) -->
    set_field(site, site(Id, Rounds, Stem, 0)).

%!  local_stem(+Suffix, -Stem)// is det.

local_stem(Suffix, Stem) -->
    field(site, site(_, _, Prefix, _)),
    { atomic_list_concat([Prefix, '_', Suffix], Stem) }.

%!  choose(+Suffix, +Type, -Choice)// is det.
%
%   Choice is a variable that takes any value of Type in every tick. Copies of a node of which only
%   one can be ticked use the same variables.

choose(_, range(Only, Only), Only) -->
    !.
choose(Suffix, Type, Choice) -->
    field(site, site(Id, Rounds, Prefix, Made)),
    { Number is Made + 1,
      Key = choice(Id, Rounds, Prefix, Number, Suffix, Type)
    },
    set_field(site, site(Id, Rounds, Prefix, Number)),
    (   lookup(choices, Key, Known)
    ->  { Choice = Known }
    ;   local_stem(Suffix, Stem),
        field(choice_section, Section),
        declare(Section, Stem, Type, Choice),
        store(choices, Key, Choice)
    ).

%!  fault(+Raw)// is det.
%
%   The engine raises an error in a tick of which Raw is true.

fault(Raw) -->
    { simplified(Raw, Fault) },
    (   { Fault == false }
    ->  []
    ;   local_stem(error, Stem),
        define(Stem, Fault, Named),
        push(faults, Named)
    ).

%!  count_work(+Steps)// is det.
%
%   Refuses the model once it has taken more steps to build than the limit allows.

count_work(Steps) -->
    field(steps, Before),
    { After is Before + Steps,
      Limit = 2_000_000
    },
    (   { After =< Limit }
    ->  set_field(steps, After)
    ;   refuse(limit(smv_size(Limit)))
    ).

%!  refuse(+Problem)// is det.
%
%   Throws `smv_refusal(Problem, NodeId)`, which export_smv/2 turns into an error.

refuse(Problem) -->
    field(site, site(Id, _, _, _)),
    { throw(smv_refusal(Problem, Id)) }.
