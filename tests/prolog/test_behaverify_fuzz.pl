:- module(test_behaverify_fuzz, []).
:- use_module(library(apply), [exclude/3]).
:- use_module(library(lists), [member/2, nextto/3, nth1/4]).
:- use_module(library(plunit)).
:- use_module(library(random), [random_between/3, random_member/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../prolog/behavior_trees').
:- use_module(support/rounds).
:- use_module(support/tree_text).

%   A model that is damaged at random either loads and ticks, or is refused at a place in its file.

words(Words) :-
    module_property(test_behaverify_fuzz, file(Here)),
    absolute_file_name('support/everything.tree', File, [relative_to(Here)]),
    read_file_to_string(File, Text, []),
    split_string(Text, " \n", "", Parts),
    exclude(==(""), Parts, Words).

damaged(Words0, Words) :-
    length(Words0, Count),
    random_between(1, Count, Position),
    nth1(Position, Words0, Old, Others),
    random_member(Kind, [alike, alike, alike, alike, odd, odd, any, gone]),
    replacement(Kind, Old, Words0, New),
    nth1(Position, Words, New, Others).

%   A word that stands after the same word elsewhere often fits, and so gets past the parser.
replacement(alike, Old, Words, New) :-
    findall(Word, ( nextto(Before, Old, Words), nextto(Before, Word, Words) ), Alike),
    random_member(New, [Old|Alike]).
replacement(odd, Old, _, New) :-
    random_member(Odd, [ "-1", "1.5e3", "9223372036854775807", "'", "#{", "\u00e9", "'spare'",
                         "(loop, j, [0, 2] such_that True, j)",
                         "(loop, j, [1, 0] such_that True, j)",
                         "(idiv, 1, 0)", "(index, cells, 7)", "(next, ok)", "tries", "top", "'+oo'"
                       ]),
    random_member(New, [Odd, Odd, Odd, Old+" at 0", Old+" node b"]).
replacement(any, _, Words, New) :-
    random_member(New, Words).
replacement(gone, _, _, "").

outcome(Words, Outcome) :-
    with_output_to(string(Text), forall(member(Word, Words), write_word(Word))),
    catch(load_text(Text, _), Error, true),
    (   var(Error)
    ->  catch(forall(between(1, 5, _), tick(model, _)), error(_, tree_context(_, _)), true),
        Outcome = loaded
    ;   worded(Error),
        (   placed(Error)
        ->  Outcome = refused
        ;   Outcome = Error
        )
    ).

%   The core finds what goes wrong in working out an initial value, and names the variable.
placed(error(_, file(_, _, _, _))).
placed(error(_, tree_context(tree(_), [variable(_)|_]))).

write_word(First+Second) :-
    !,
    format("~w~w ", [First, Second]).
write_word(Word) :-
    format("~w ", [Word]).

:- begin_tests(behaverify_fuzz).

test(the_whole_model_loads, Outcome == loaded) :-
    words(Words),
    outcome(Words, Outcome).

test(damaged_models, Faults == []) :-
    words(Words),
    rounds(500, Rounds),
    findall(Seed-Outcome,
            ( between(1, Rounds, Seed),
              set_random(seed(Seed)),
              damaged(Words, Damaged),
              ( outcome(Damaged, Outcome) -> true ; Outcome = failed ),
              \+ memberchk(Outcome, [loaded, refused])
            ),
            Faults).

:- end_tests(behaverify_fuzz).
