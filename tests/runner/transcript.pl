:- module(bt_test_transcript,
          [ transcript_fault/2          % +Lines, -Fault
          ]).
:- use_module(library(apply), [exclude/3, maplist/2, maplist/3]).
:- use_module(library(lists), [append/3, member/2]).
:- use_module(library(prolog_code), [comma_list/2, semicolon_list/2]).
:- use_module(library(solution_sequences), [limit/2]).
:- use_module(library(terms), [mapsubterms/3]).

/** <module> Check a transcript of the toplevel

Under each `?- Goal.` stands what it prints, warnings and errors included, and then its answer:
`true.`, `false.`, or bindings, with ` ;` between solutions. An answer may leave variables out.
`...` stands for any lines, for the rest of a line, or for any term. Blank lines and the amount of
white space do not count. A goal with nothing under it need only succeed.
*/

:- thread_local capturing/0.
:- multifile user:message_hook/3.

user:message_hook(_, Kind, Lines) :-
    capturing,
    message_prefix(Kind, Prefix),
    print_message_lines(current_output, Prefix, Lines).

message_prefix(error, 'ERROR: ').
message_prefix(warning, 'Warning: ').

%!  transcript_fault(+Lines:list(string), -Fault:string) is semidet.
%
%   Runs the queries in Lines up to the first that does not do as shown, which Fault describes.

transcript_fault([First|Lines], Fault) :-
    once(( append(More, Rest, Lines), starts_a_query_or_ends(Rest) )),
    atomic_list_concat([First|More], '\n', Exchange),
    (   exchange_fault(Exchange, Fault)
    ->  true
    ;   transcript_fault(Rest, Fault)
    ).

starts_a_query_or_ends([]).
starts_a_query_or_ends([Line|_]) :-
    string_concat("?- ", _, Line).

exchange_fault(Exchange, Fault) :-
    setup_call_cleanup(open_string(Exchange, Stream),
                       ( read_term(Stream, (?- Goal), [variable_names(Bindings), module(user)]),
                         read_string(Stream, _, Shown)
                       ),
                       close(Stream)),
    split_string(Shown, "\n", "", ShownLines),
    once(( append(ShownOutput, AnswerLines, ShownLines), answers(AnswerLines, Answers) )),
    length(Answers, Count),
    solve(Goal, Bindings, Count, Output, Result),
    \+ as_shown(ShownOutput, Answers, Output, Result),
    format(string(Fault), "the page has~n~w~nbut the goal gives~n~w~p", [Exchange, Output, Result]).

% Answers has an element for each solution shown: `false`, or a list of Name=Value.
answers([], []).
answers([Line|Lines], Answers) :-
    atomic_list_concat([Line|Lines], '\n', Text),
    split_string(Text, "", " \n", [Trimmed]),
    string_concat(_, ".", Trimmed),
    catch(setup_call_cleanup(open_string(Trimmed, Stream),
                             ( read_term(Stream, Term, [variable_names(Names), module(user)]),
                               at_end_of_stream(Stream)
                             ),
                             close(Stream)),
          error(syntax_error(_), _),
          fail),
    semicolon_list(Term, Solutions),
    maplist(answer(Names), Solutions, Answers).

answer(_, Term, []) :-
    Term == true,
    !.
answer(_, Term, false) :-
    Term == false,
    !.
answer(Names, Term, Answer) :-
    comma_list(Term, Equations),
    maplist(binding(Names), Equations, Answer).

binding(Names, Equation, Name=Pattern) :-
    nonvar(Equation),
    Equation = (Variable = Value),
    member(Name=Named, Names),
    Named == Variable,
    !,
    mapsubterms(ellipsis, Value, Pattern).

ellipsis(Term, _) :-
    Term == '...'.

solve(Goal, Bindings, Count, Output, Result) :-
    Limit is max(1, Count),
    setup_call_cleanup(
        assertz(capturing),
        with_output_to(string(Output),
                       catch(findall(Bindings, limit(Limit, user:Goal), Result),
                             Error,
                             ( print_message(error, Error), Result = raised ))),
        retractall(capturing)).

as_shown(ShownOutput, Answers, Output, Result) :-
    significant_lines(ShownOutput, Expected),
    split_string(Output, "\n", "", OutputLines),
    significant_lines(OutputLines, Actual),
    (   Expected-Answers == []-[]
    ->  Result = [_]
    ;   lines_match(Expected, Actual),
        result_matches(Answers, Result)
    ).

significant_lines(Lines, Significant) :-
    maplist(normalized, Lines, Normalized),
    exclude(==(""), Normalized, Significant).

normalized(Line, Normalized) :-
    normalize_space(string(Normalized), Line).

lines_match([], []).
lines_match(["..."|Expected], Actual) :-
    !,
    append(_, Rest, Actual),
    lines_match(Expected, Rest).
lines_match([Shown|Expected], [Line|Actual]) :-
    (   string_concat(Start, "...", Shown)
    ->  string_concat(Start, _, Line)
    ;   Shown == Line
    ),
    lines_match(Expected, Actual).

result_matches([], Result) :-
    !,
    Result \== [].
result_matches(Answers, Solutions) :-
    exclude(==(false), Answers, Successes),
    maplist(solution_matches, Successes, Solutions).

solution_matches(Answer, Bindings) :-
    maplist(has_binding(Bindings), Answer).

has_binding(Bindings, Name=Pattern) :-
    memberchk(Name=Value, Bindings),
    subsumes_term(Pattern, Value).
