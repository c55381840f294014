:- module(bt_behaverify_code_parser,
          [ code//1,                    % -Code
            codes//1,                   % -Codes
            loop_head//1,               % -Loop
            indexing//1,                % -Indexing
            indexed/3,                  % +Indexing, +Code, -Index
            identifier//2,              % -Name, -At
            token//1,                   % +Token
            optional//1,                % +Token
            expected//1                 % +Alternatives
          ]).
:- use_module(problems, [refuse/2]).

/** <module> The expressions of a .tree file, and what the parsers share

The grammar calls an expression "code". Its first argument is always its offset in the file:

  - literal(At, Type, Value), where Type is `int`, `real`, `bool` or `text`
  - name(At, Name, Qualifiers), where a qualifier is node(Code) or at(Code)
  - call(At, Function, Codes) and bounded(At, Function, Low, High, Codes)
  - index(At, Array, Qualifiers, Index)
  - static(At, Code), which must be known when the model is loaded
  - loop(At, Loop, Code) and case_loop(At, Loop, Condition, Code, Default), where Loop is
    over(At, Variable, Order, Domain, Filter) and Domain is range(Low, High) or set(Codes)

One or two tokens decide every choice, so nothing backtracks and an error is raised where it is.
*/

%!  code(-Code)// is det.
%!  codes(-Codes:list)// is det.
%
%   One expression, or one or more with commas between them.

code(Code) -->
    operand(Operand),
    (   { Operand = name(At, Name, []) }
    ->  { Code = name(At, Name, Qualifiers) },
        qualifiers(Qualifiers)
    ;   { Code = Operand }
    ).

codes([Code|Codes]) -->
    code(Code),
    (   [','-_]
    ->  codes(Codes)
    ;   { Codes = [] }
    ).

operand(Code) -->
    [Token-At],
    (   { Token == '(' }
    ->  (   [Function-_, ','-_],
            { word(Function) }
        ->  function(Function, At, Code)
        ;   code(Code)
        ),
        token(')')
    ;   { atomic_code(Token, At, Code) }
    ->  []
    ;   { unexpected(At, Token, [a(value)]) }
    ).

atomic_code(Token, At, Code) :-
    (   atom(Token)
    ->  (   boolean(Token, Value)
        ->  Code = literal(At, bool, Value)
        ;   \+ punctuation(Token),
            Code = name(At, Token, [])
        )
    ;   integer(Token)
    ->  Code = literal(At, int, Token)
    ;   float(Token)
    ->  Code = literal(At, real, Token)
    ;   string(Token),
        atom_string(Text, Token),
        Code = literal(At, text, Text)
    ).

boolean('True', true).
boolean(true, true).
boolean('False', false).
boolean(false, false).

qualifiers(Qualifiers) -->
    (   [node-_]
    ->  { Qualifiers = [node(Code)|More] },
        operand(Code),
        qualifiers(More)
    ;   [at-_]
    ->  { Qualifiers = [at(Code)|More] },
        operand(Code),
        qualifiers(More)
    ;   [trace-At]
    ->  { refuse(At, domain_error(supported_feature, hypersafety)) }
    ;   { Qualifiers = [] }
    ).

function(loop, At, loop(At, Loop, Code)) -->
    !,
    loop_head(Loop),
    code(Code).
function(case_loop, At, case_loop(At, Loop, Condition, Code, Default)) -->
    !,
    loop_head(Loop),
    code(Condition), token(','),
    code(Code), token(','),
    code(Default).
function(index, At, index(At, Array, Qualifiers, Index)) -->
    !,
    operand(Array),
    qualifiers(Named),
    (   { Named == [] }
    ->  positional([node(_), at(_)], Qualifiers)
    ;   { Qualifiers = Named }
    ),
    token(','),
    indexing(Indexing),
    code(Code),
    { indexed(Indexing, Code, Index) }.
function(Function, At, Code) -->
    (   ['['-_]
    ->  { Code = bounded(At, Function, Low, High, Codes) },
        code(Low), token(','), code(High), token(']'), token(',')
    ;   { Code = call(At, Function, Codes) }
    ),
    codes(Codes).

positional([Qualifier|Later], [Qualifier|Qualifiers]) -->
    \+ [','-_],
    !,
    { arg(1, Qualifier, Code) },
    operand(Code),
    positional(Later, Qualifiers).
positional(_, []) -->
    [].

%!  loop_head(-Loop)// is det.
%
%   What follows `loop,` up to and including the comma before the body.

loop_head(over(At, Variable, Order, Domain, Filter)) -->
    identifier(Variable, At),
    token(','),
    ( [reverse-_] -> { Order = reverse } ; { Order = forward } ),
    (   ['['-_]
    ->  { Domain = range(Low, High) },
        code(Low), token(','), code(High), token(']')
    ;   ['{'-_]
    ->  { Domain = set(Codes) },
        codes(Codes), token('}')
    ;   expected(['[', '{'])
    ),
    token(such_that),
    code(Filter),
    token(',').

%!  indexing(-Indexing)// is det.
%!  indexed(+Indexing, +Code, -Index) is det.
%
%   The optional word `constant_index`, and what it makes of the indices that follow it.

indexing(Indexing) -->
    ( [constant_index-_] -> { Indexing = static } ; { Indexing = (dynamic) } ).

indexed(dynamic, Code, Code).
indexed(static, Code, static(At, Code)) :-
    arg(1, Code, At).

%!  identifier(-Name:atom, -At:integer)// is det.

identifier(Name, At) -->
    (   [Name-At],
        { word(Name) }
    ->  []
    ;   expected([a(name)])
    ).

word(Token) :-
    atom(Token),
    \+ punctuation(Token).

punctuation('{').
punctuation('}').
punctuation('(').
punctuation(')').
punctuation('[').
punctuation(']').
punctuation(',').
punctuation(:).
punctuation(:=).

%!  token(+Token)// is det.
%!  optional(+Token)// is det.

token(Token) -->
    ( [Token-_] -> [] ; expected([Token]) ).

optional(Token) -->
    ( [Token-_] -> [] ; [] ).

%!  expected(+Alternatives:list)//
%
%   Raises a syntax error at the next token. An alternative is a token or a(Noun).

expected(Alternatives) -->
    [Found-At],
    { unexpected(At, Found, Alternatives) }.

unexpected(At, Token, Alternatives) :-
    ( Token = invalid(Problem) -> true ; Problem = expected(Alternatives, Token) ),
    refuse(At, syntax_error(Problem)).
