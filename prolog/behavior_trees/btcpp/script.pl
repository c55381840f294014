:- module(bt_btcpp_script,
          [ parse_script/3,             % +Code, +At, -Statements
            written_key/2,              % +Statements, -Key
            script_name/1               % +Key
          ]).
:- use_module(library(apply), [maplist/2]).
:- use_module(library(dcg/basics), [blanks//0, eos//0, string_without//2, xinteger//1]).
:- use_module(library(occurs), [sub_term/2]).
:- use_module(problems, [refuse/2, within_limit/3]).
:- use_module(values, [unsigned_number//1]).

/** <module> Parse the scripting language of BehaviorTree.CPP

An expression is one of:

  - number(N), boolean(B), text(Atom), key(Name)
  - prefix(Operator, E), infix(Operator, E1, E2), if(Condition, Then, Else)
  - assign(key(Name), E), to which `+=` and its kin are reduced
*/

%!  parse_script(+Code, +At, -Statements) is det.
%
%   Statements is the list of the expressions in Code.

parse_script(Code, At, Statements) :-
    atom_length(Code, Length),
    within_limit(script_length, Length, At),
    atom_codes(Code, Codes),
    catch(( phrase(tokens(Tokens), Codes),
            phrase(statements(Statements), Tokens)
          ),
          expected(What),
          refuse(script(Code, What), At)),
    maplist(check_depth(At, 1), Statements).

check_depth(At, Depth, Term) :-
    (   compound(Term)
    ->  within_limit(script_depth, Depth, At),
        Deeper is Depth + 1,
        forall(arg(_, Term, Argument), check_depth(At, Deeper, Argument))
    ;   true
    ).

%!  written_key(+Statements, -Key) is nondet.

written_key(Statements, Key) :-
    sub_term(Statement, Statements),
    memberchk(Statement, [assign(key(Key), _), copy(key(Key), _)]).

%!  script_name(+Key) is semidet.
%
%   A script can name Key.

script_name(Key) :-
    atom_codes(Key, Codes),
    once(phrase(token(Token), Codes)),
    Token == key(Key).

tokens(Tokens) -->
    blanks,
    (   eos
    ->  { Tokens = [] }
    ;   token(Token)
    ->  { Tokens = [Token|Rest] },
        tokens(Rest)
    ;   { throw(expected('a number, a name, text in \'quotes\' or an operator')) }
    ).

% Earlier versions 4 also took double quotes.
token(text(Text)) -->
    [Quote],
    { memberchk(Quote, `'"`) },
    string_without([Quote], Codes), [Quote],
    { atom_codes(Text, Codes) }.
token(Symbol) -->
    [First, Second],
    { atom_codes(Symbol, [First, Second]),
      operator(Symbol, _, _)
    }.
token(number(Number)) -->
    ( "0x" ; "0X" ), \+ "-", \+ "+", xinteger(Number), \+ name_code(_),
    { Number < 2**63 }.
token(number(Number)) -->
    unsigned_number(Number), \+ name_code(_).
token(Token) -->
    ( "@" -> { First = 0'@ } ; name_code(First) ),
    { \+ code_type(First, digit) },
    name_codes(Codes),
    { atom_codes(Name, [First|Codes]),
      (   memberchk(Name, [true, false])
      ->  Token = boolean(Name)
      ;   Token = key(Name)
      )
    }.
token(Symbol) -->
    [Code],
    { memberchk(Code, `+-*/&|^~!<>=?:();`),
      char_code(Symbol, Code)
    }.

name_codes([Code|Codes]) --> name_code(Code), !, name_codes(Codes).
name_codes([]) --> [].

name_code(Code) --> [Code], { Code < 128, code_type(Code, csym) }.

%   operator(?Symbol, ?Power, ?Class): the higher the power, the tighter it binds.

operator(:=, 1, assignment).
operator(=, 1, assignment).
operator(+=, 1, assignment).
operator(-=, 1, assignment).
operator(*=, 1, assignment).
operator(/=, 1, assignment).
operator(?, 2, choice).
operator('||', 3, plain).
operator(&&, 4, plain).
operator(==, 5, comparison).
operator('!=', 5, comparison).
operator(<, 5, comparison).
operator(>, 5, comparison).
operator(<=, 5, comparison).
operator(>=, 5, comparison).
operator('|', 6, plain).
operator(^, 6, plain).
operator(&, 7, plain).
operator(+, 8, plain).
operator(-, 8, plain).
operator('..', 8, plain).
operator(*, 9, plain).
operator(/, 9, plain).

statements([Statement|Statements]) -->
    expression(0, Statement),
    semicolons,
    (   eos
    ->  { Statements = [] }
    ;   statements(Statements)
    ).

semicolons --> [;], !, semicolons.
semicolons --> [].

expression(Least, Expression) -->
    operand(Left),
    operations(Least, Left, Expression).

operand(Token) -->
    [Token],
    { compound(Token) },
    !.
operand(prefix(Symbol, Operand)) -->
    [Symbol],
    { memberchk(Symbol, [-, ~, !]) },
    !,
    operand(Operand).
operand(Expression) -->
    ['('],
    !,
    expression(0, Expression),
    expect(')').
operand(_) -->
    { throw(expected('an operand')) }.

expect(Symbol) --> [Symbol], !.
expect(Symbol) --> { throw(expected(Symbol)) }.

operations(Least, Left, Expression) -->
    [Symbol],
    { operator(Symbol, Power, Class),
      Power >= Least
    },
    !,
    operation(Class, Symbol, Power, Left, Next),
    operations(Least, Next, Expression).
operations(_, Expression, Expression) -->
    [].

operation(assignment, Symbol, _, Target, assign(Target, Value)) -->
    (   { Target = key(_) }
    ->  expression(0, Right)
    ;   { throw(expected('a name to assign to')) }
    ),
    {   atom_concat(Operator, =, Symbol),
        operator(Operator, _, plain)
    ->  Value = infix(Operator, Target, Right)
    ;   Value = Right
    }.
operation(choice, _, Power, Condition, if(Condition, Then, Else)) -->
    expression(0, Then),
    expect(:),
    expression(Power, Else).
operation(plain, Symbol, Power, Left, infix(Symbol, Left, Right)) -->
    { Tighter is Power + 1 },
    expression(Tighter, Right).
operation(comparison, Symbol, Power, Left, Expression) -->
    operation(plain, Symbol, Power, Left, infix(Symbol, Left, Right)),
    (   [Next],
        { operator(Next, _, comparison) }
    ->  { repeatable(Right),
          Expression = infix(&&, infix(Symbol, Left, Right), Rest)
        },
        operation(comparison, Next, Power, Right, Rest)
    ;   { Expression = infix(Symbol, Left, Right) }
    ).

% a < b < c names b twice, so chains within chains would double at each level.
repeatable(Middle) :-
    (   sub_term(infix(&&, _, _), Middle)
    ->  throw(expected('a plain value in the middle of a chain of comparisons'))
    ;   true
    ).
