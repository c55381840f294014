:- module(test_btcpp_fuzz, []).
:- use_module(library(apply), [foldl/4]).
:- use_module(library(lists), [nth1/4]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(support/btcpp_replay).
:- use_module(support/rounds).

% Pieces at the level of bytes, of XML and of the mapping.
piece(Piece) :-
    random_member(Piece,
                  [ '', '<', '>', '/', '"', '&', '&#9;', '\xe9\', '<!--', '<![CDATA[', '<?x?>', '{',
                    '}', '<!DOCTYPE r [', '<A/>', '<SubTree ID="S0"/>', ' name="n"', ' ID="A0"',
                    '<include path="tree.xml"/>', ' _skipIf="k"', ' _while="!b"',
                    ' _onHalted="x += 0.5"'
                  ]).

value(Value) :-
    random_between(1, 3, Kind),
    (   Kind == 1
    ->  random_member(Value,
                      [ '', '0', '-1', '-7', '1e400', '1e-320', '99999999999999999999', '0.5',
                        true, 'SKIPPED', '{x}', '{m}', '{b}', '{=}', '{@}', '{ }', '{e}', '{true}',
                        ';', '1;a', 'S0', x, m
                      ])
    ;   script(3, Expression),
        random_member(Start, ['', 'x := ', 'k = ', 'm += ']),
        atom_concat(Start, Expression, Value)
    ).

script(Depth, Text) :-
    random_between(0, 5, Form),
    (   ( Depth == 0 ; Form < 2 )
    ->  random_member(Text, [ x, b, m, k, j, '@x', pi, running, '0', '2', '0.5', true,
                              '0x7fffffffffffffff', '\'a\'', '\'1\'', '\'k\'', '\'\''
                            ])
    ;   Below is Depth - 1,
        script(Below, A),
        script(Below, B),
        random_member(Operator, [ +, -, *, /, '&amp;', '|', ^, '&&', '||', ==, '!=', <, >=, '..',
                                  :=, ;, '? k :', '? \'a\' :', '+ !', '- ~', '* -'
                                ]),
        random_member(Format, ['(~w ~w ~w)', '~w ~w ~w']),
        format(atom(Text), Format, [A, Operator, B])
    ).

mutate(_, XML0, XML) :-
    random_between(1, 3, Kind),
    atomic_list_concat(Parts, '"', XML0),
    length(Parts, Count),
    (   Kind > 1,
        Count > 8
    ->  Last is (Count - 1) // 2,
        random_between(4, Last, Attribute),
        Position is 2 * Attribute,
        value(Value),
        nth1(Position, Parts, _, Others),
        nth1(Position, Changed, Value, Others),
        atomic_list_concat(Changed, '"', XML)
    ;   atom_length(XML0, Length),
        random_between(0, Length, Start),
        random_member(Dropped, [0, 0, 1, 9]),
        End is min(Length, Start + Dropped),
        sub_atom(XML0, 0, Start, _, Before),
        sub_atom(XML0, End, _, 0, After),
        piece(Piece),
        atomic_list_concat([Before, Piece, After], XML)
    ).

% A document is either refused with its place, or it loads and then survives being saved.
outcome(XML, Outcome) :-
    (   catch(( survives_saving(load_text(XML, Tree, []), Tree), Result = loaded ),
              error(Formal, Context),
              Result = error(Formal, Context))
    ->  (   Result == loaded
        ->  Outcome = loaded
        ;   subsumes_term(error(_, file(_, _, _, _)), Result)
        ->  Outcome = refused
        ;   Outcome = XML-Result
        )
    ;   Outcome = XML-failed
    ).

:- begin_tests(btcpp_fuzz).

test(damaged_documents_load_or_are_refused_with_a_place, Outcomes == [loaded, refused]) :-
    set_random(seed(8)),
    recorded_cases(File),
    read_cases(File, Cases),
    rounds(600, Rounds),
    findall(Outcome,
            ( between(1, Rounds, _),
              random_member(case(_, Clean, _, _), Cases),
              random_member(Steps, [[1], [1], [1, 2]]),
              foldl(mutate, Steps, Clean, XML),
              outcome(XML, Outcome)
            ),
            All),
    sort(All, Outcomes).

:- end_tests(btcpp_fuzz).
