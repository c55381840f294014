:- module(bt_behaverify_problems,
          [ refuse/2,                   % +At, +Formal
            located/3,                  % +File, +Text, :Goal
            warn/3                      % +File, +Text, +Warning
          ]).
:- use_module(library(lists), [last/2]).

:- meta_predicate located(+, +, 0).

/** <module> Errors and warnings, with their place in the file

The translation knows a place only as an offset. It becomes a line and a column when something is
reported.
*/

%!  refuse(+At:integer, +Formal)
%
%   Stops loading, with an error at offset At.

refuse(At, Formal) :-
    throw(refused(At, Formal)).

%!  located(+File, +Text:string, :Goal) is det.
%
%   Runs Goal, and turns a refusal into `error(Formal, file(File, Line, Column, Offset))`.

located(File, Text, Goal) :-
    catch(Goal, refused(At, Formal),
          ( location(File, Text, At, Location),
            throw(error(Formal, Location))
          )).

%!  warn(+File, +Text:string, +Warning:pair) is det.
%
%   Prints an `Offset-Term` pair as the warning `behaverify(Term, Location)`.

warn(File, Text, At-Warning) :-
    location(File, Text, At, Location),
    print_message(warning, behaverify(Warning, Location)).

location(File, Text, At, file(File, Line, Column, At)) :-
    sub_string(Text, 0, At, _, Before),
    split_string(Before, "\n", "", Lines),
    length(Lines, Line),
    last(Lines, Start),
    string_length(Start, Width),
    Column is Width + 1.

:- multifile prolog:message//1, prolog:error_message//1.

prolog:message(behaverify(Warning, file(File, Line, Column, _))) -->
    [ url(File:Line:Column), ': ' ],
    warning(Warning).

prolog:error_message(Formal) -->
    { nonvar(Formal) },
    error(Formal).

warning(preemption(Nodes)) -->
    { Nodes = [Name-Difference|Others], length(Others, Count) },
    [ 'BehaVerify\'s verdicts on this model may differ from ours:'-[], nl ],
    difference(Difference, Name),
    ( { Count =:= 0 } -> [] ; [ nl, 'Other nodes affected: ~d'-[Count] ] ).
warning(access(Name)) -->
    [ 'BehaVerify does not let ~w be used here; the model is loaded as written'-[Name] ].

difference(count_kept, Name) -->
    [ '~w forgets its count when it is halted; in BehaVerify it keeps it.'-[Name] ].
difference(memory_kept, Name) -->
    [ '~w forgets where it was when it is pre-empted; in BehaVerify it remembers.'-[Name] ].
difference(not_resumed, Name) -->
    [ 'memory resumes at ~w between its rounds; in BehaVerify it starts again.'-[Name] ].

error(syntax_error(Problem)) -->
    [ 'Syntax error: ' ],
    syntax(Problem).
error(domain_error(supported_feature, Feature)) -->
    [ 'BehaVerify\'s ~w feature is not supported'-[Feature] ].
error(type_error(behaverify(Wanted), Found)) -->
    { noun(Wanted, WantedText), noun(Found, FoundText) },
    [ 'Type error: expected ~w, found ~w'-[WantedText, FoundText] ].
error(existence_error(behaverify(Kind), Name)) -->
    [ 'No ~w ~w has been declared for use here'-[Kind, Name] ].
error(domain_error(behaverify(Rule), Culprit)) -->
    rule(Rule, Culprit).
error(resource_error(behaverify(characters(Limit)))) -->
    [ 'A .tree file may have at most ~D characters'-[Limit] ].
error(resource_error(behaverify(expansion(Terms)))) -->
    [ 'Too large to expand: loops, arrays and inserts may make ~D terms in all'-[Terms] ].

syntax(unexpected_character(Char)) -->
    [ 'unexpected character ~q'-[Char] ],
    ( { Char == (#) } -> [ ' (a comment is written #{ like this }#)'-[] ] ; [] ).
syntax(unclosed(What)) -->
    [ 'this ~w is never closed'-[What] ].
syntax(number_too_large) -->
    [ 'this number does not fit in 64 bits' ].
syntax(expected(Alternatives, Found)) -->
    [ 'expected ' ], alternatives(Alternatives), [ ', found ' ], token(Found),
    (   { Alternatives == [configuration] }
    ->  [ ' (only the grammar of version 1.0 is read)' ]
    ;   []
    ).

alternatives([Token|Tokens]) -->
    token(Token),
    (   { Tokens == [] }
    ->  []
    ;   ( { Tokens = [_] } -> [ ' or ' ] ; [ ', ' ] ),
        alternatives(Tokens)
    ).

token(a(Noun)) --> !, [ 'a ~w'-[Noun] ].
token(end(file)) --> !, [ 'the end of the file' ].
token(Text) --> { string(Text) }, !, [ 'the quotation ~q'-[Text] ].
token(Token) --> [ '`~w`'-[Token] ].

noun(int, 'INT').
noun(real, 'REAL').
noun(number, 'INT or REAL').
noun(bool, 'BOOLEAN').
noun(enum, 'ENUM').
noun(symbol, 'ENUM').
noun(formula, 'a temporal formula').
noun(text, 'quoted text').
noun(name, 'the name of a variable or node').
noun(constant, 'a value that is known before the first tick').
noun(expression, 'an expression that depends on variables').
noun(scalar, 'a single value').
noun(array, 'an array').
noun(choice, 'a choice of several').
noun(nothing, none).

rule(arguments(Name, Wanted), Found) -->
    [ 'The number of arguments of ~w must be ~w, not ~d'-[Name, Wanted, Found] ].
rule(between(Low, High), Value) -->
    [ '~w is outside the range from ~w to ~w'-[Value, Low, High] ].
rule(oneof(Values), Value) -->
    [ '~w is not one of ~p'-[Value, Values] ].
rule(function_here, Function) -->
    [ 'The function ~w cannot be used here'-[Function] ].
rule(unique_name, Name) -->
    [ 'The name ~w is given twice'-[Name] ].
rule(unique_node, Name) -->
    [ 'Several nodes are called ~w, so this does not say which is meant'-[Name] ].
rule(writable_variable, Name) -->
    [ '~w is not a VAR, so it cannot be assigned'-[Name] ].
rule(environment_variable, Name) -->
    [ '~w is not an environment variable, so it cannot be assigned here'-[Name] ].
rule(acyclic_sub_tree, Name) -->
    [ 'The sub-tree ~w inserts itself'-[Name] ].
