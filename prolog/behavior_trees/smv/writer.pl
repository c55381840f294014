:- module(bt_smv_writer,
          [ write_module/3              % +Stream, +TreeName, +Items
          ]).
:- use_module(library(apply), [maplist/2, maplist/3]).
:- use_module(library(lists), [member/2]).
:- use_module(library(pairs), [pairs_values/2]).
:- use_module(identifiers, [identifier/2]).

/** <module> The text of an SMV module
*/

%!  write_module(+Stream, +TreeName, +Items:list(pair)) is det.
%
%   Each item is `Section-Item`, and those of a section keep their order. The sections are those of
%   section/2.

write_module(Out, Name, Items) :-
    current_output(Before),
    setup_call_cleanup(set_output(Out), write_sections(Name, Items), set_output(Before)).

write_sections(Name, Items) :-
    write('-- The behavior tree '),
    quotation(Name),
    format('.~n-- A state is one whole tick. A variable holds its value at the start~n\c
            -- of the tick, and the definitions follow the tick step by step.~nMODULE main~n'),
    forall(section(Section, Heading), write_section(Section, Heading, Items)).

section(constants,      '').
section(control,        'VAR -- what the nodes remember, and the choices of this tick\n').
section(cell(_, _),     'VAR -- the blackboard and the environment\n').
section(tied,
        'VAR -- tied to expressions below, which keeps NuSMV from expanding those\n').
section(definitions,    'DEFINE\n').
section(initial,        'ASSIGN -- the first tick\n').
section(transition,     'ASSIGN -- the next tick\n').
section(ties,           'ASSIGN -- in every tick\n').
section(specifications, '').

write_section(Section, Heading, Items) :-
    findall(Section-Item, member(Section-Item, Items), Found),
    (   Found == []
    ->  true
    ;   format('~n~w', [Heading]),
        keysort(Found, Sorted),
        pairs_values(Sorted, Ordered),
        maplist(item, Ordered)
    ).

item(constants(Symbols)) :-
    maplist(identifier, Symbols, Identifiers),
    atomic_list_concat(Identifiers, ', ', Text),
    format('CONSTANTS ~w;~n', [Text]).
item(variable(Name, Type)) :-
    format('  ~w : ', [Name]),
    type(Type),
    write(';\n').
item(comment(Source)) :-
    write('\n  -- '),
    quotation(Source),
    nl.
item(definition(Name, Term)) :-
    format('  ~w := ', [Name]),
    statement(Term).
item(init(name(Name, _), Term)) :-
    format('  init(~w) := ', [Name]),
    statement(Term).
item(next(name(Name, _), Term)) :-
    format('  next(~w) := ', [Name]),
    statement(Term).
item(remark(Source)) :-
    write('-- '),
    quotation(Source),
    nl.
item(claim(Keyword, Term)) :-
    format('~w ', [Keyword]),
    statement(Term).

%   Quoting keeps a user's text on its line, and so inside the comment.

quotation(Term) :-
    \+ \+ ( numbervars(Term, 0, _, [attvar(skip), singletons(true)]),
            write_term(Term, [ quoted(true), numbervars(true), max_depth(14),
                               character_escapes(true), spacing(next_argument)
                             ])
          ).

type(boolean) :- write(boolean).
type(range(Low, High)) :- format('~d..~d', [Low, High]).
type(set(Members)) :- write('{'), separated(', ', Members, 0), write('}').

statement(Term) :-
    term(Term, 2),
    write(';\n').

%   Indent is that of the line on which the term starts. It stops growing, to keep the text linear.

term(true, _) :- !, write('TRUE').
term(false, _) :- !, write('FALSE').
term(Integer, _) :- integer(Integer), !, write(Integer).
term(symbol(Name), _) :- !, identifier(Name, Identifier), write(Identifier).
term(name(Name, _), _) :- !, write(Name).
term(narrowed(Term, _), Indent) :- !, term(Term, Indent).
term(in(Term, Members), Indent) :- !, operand(Term, 3, Indent), write(' in '), type(set(Members)).
term(cases([Test-Value], Else), Indent) :-
    \+ ( member(Part, [Value, Else]), Part = cases(_, _) ),
    !,
    operand(Test, 1, Indent), write(' ? '),
    operand(Value, 1, Indent), write(' : '),
    operand(Else, 1, Indent).
term(cases(Pairs, Else), Indent) :-
    !,
    Inner is min(Indent + 2, 24),
    write(case),
    forall(( member(Test-Value, Pairs) ; Test-Value = true-Else ),
           ( format('~n~*c', [Inner, 0'\s]),
             operand(Test, 1, Inner), write(' : '), term(Value, Inner), write(;)
           )),
    format('~n~*cesac', [Indent, 0'\s]).
term(Term, Indent) :-
    infix(Term, Operator, Level, [First|Operands]),
    !,
    operand(First, Level, Indent),
    forall(member(Operand, Operands),
           ( format(' ~w ', [Operator]), operand(Operand, Level, Indent) )).
term(Term, Indent) :-
    prefix(Term, Operator, Operand),
    !,
    write(Operator),
    operand(Operand, 5, Indent).
term(path_until(Quantifier, Left, Right), Indent) :-
    !,
    format('~w [ ', [Quantifier]),
    term(binary('U', Left, Right), Indent),
    write(' ]').
term(arithmetic(Function, Operands, _, _), Indent) :-
    format('~w(', [Function]),
    separated(', ', Operands, Indent),
    write(')').

%   infix(+Term, -Operator, -Level, -Operands): an operand goes without parentheses only if its own
%   level is higher. That is more parentheses than SMV needs, and saves knowing its precedences.

infix(and(Terms), &, 2, Terms).
infix(or(Terms), '|', 2, Terms).
infix(not(A = B), '!=', 3, [A, B]).
infix(A = B, =, 3, [A, B]).
infix(A < B, <, 3, [A, B]).
infix(A =< B, <=, 3, [A, B]).
infix(binary(Operator, A, B), Operator, 4, [A, B]).
infix(arithmetic(Operator, [A, B], _, _), Operator, 4, [A, B]) :-
    memberchk(Operator, [+, -, *, /, mod]).

prefix(not(Term), !, Term).
prefix(arithmetic(-, [Term], _, _), -, Term).
prefix(unary(Operator, Term), Text, Term) :- atom_concat(Operator, ' ', Text).

operand(Term, Outer, Indent) :-
    level(Term, Level),
    (   Level > Outer
    ->  term(Term, Indent)
    ;   write('('), term(Term, Indent), write(')')
    ).

level(narrowed(Term, _), Level) :- !, level(Term, Level).
level(cases([_], _), 0) :- !.
level(binary(_, _, _), 0) :- !.
level(unary(_, _), 0) :- !.
level(in(_, _), 3) :- !.
level(Term, Level) :- infix(Term, _, Own, _), !, Level = Own.
level(Term, 5) :- ( prefix(Term, _, _) ; integer(Term), Term < 0 ), !.
level(_, 6).

separated(Separator, [First|Terms], Indent) :-
    term(First, Indent),
    forall(member(Term, Terms), ( write(Separator), term(Term, Indent) )).
