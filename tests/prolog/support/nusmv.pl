:- module(nusmv,
          [ has_nusmv/0,
            nusmv_verdicts/3            % +Tree, -Verdicts, -Safety
          ]).
:- use_module(library(apply), [convlist/3]).
:- use_module(library(lists), [append/3, last/2, member/2]).
:- use_module(library(process), [process_create/3, process_wait/2]).
:- use_module(library(readutil), [read_file_to_string/3]).
:- use_module('../../../prolog/behavior_trees/smv', [export_smv/2]).

/** <module> Ask NuSMV, where it is on the PATH
*/

%!  has_nusmv is semidet.

has_nusmv :-
    absolute_file_name(path('NuSMV'), _, [access(execute), file_errors(fail)]).

%!  nusmv_verdicts(+Tree, -Verdicts:list, -Safety) is det.
%
%   Verdicts has `holds` or `violated` for each specification of Tree, in order. Safety is the
%   verdict on there being no run-time error.

nusmv_verdicts(Tree, Verdicts, Safety) :-
    tmp_file(smv, File),
    export_smv(Tree, File),
    read_file_to_string(File, Model, [encoding(utf8)]),
    from_lines(property_name, Model, Names),
    check_properties(File, Names, Output),
    from_lines(verdict, Output, All),
    (   last(Names, "no_error")
    ->  once(append(Verdicts0, [Safety0], All))
    ;   Verdicts0-Safety0 = All-holds
    ),
    Verdicts-Safety = Verdicts0-Safety0.

% Left to itself, NuSMV picks its own order.
check_properties(File, Names, Output) :-
    tmp_file_stream(text, Script, Commands),
    format(Commands, 'set on_failure_script_quits~ngo~n', []),
    forall(member(Name, Names), format(Commands, 'check_property -P "~s"~n', [Name])),
    format(Commands, 'quit~n', []),
    close(Commands),
    process_create(path('NuSMV'), ['-dcx', '-source', file(Script), file(File)],
                   [stdin(null), stdout(pipe(Out)), stderr(pipe(Out)), process(Process)]),
    call_cleanup(read_string(Out, _, Output), close(Out)),
    process_wait(Process, Status),
    delete_file(Script),
    delete_file(File),
    (   Status == exit(0)
    ->  true
    ;   throw(error(process_error('NuSMV', Status), context(_, Output)))
    ).

:- meta_predicate from_lines(2, +, -).

from_lines(Read, Text, Items) :-
    split_string(Text, "\n", "", Lines),
    convlist(Read, Lines, Items).

property_name(Line, Name) :-
    split_string(Line, " ", "", [_, "NAME", Name, ":="|_]).

verdict(Line, Verdict) :-
    (   string_concat(_, " is true", Line)
    ->  Verdict = holds
    ;   string_concat(_, " is false", Line)
    ->  Verdict = violated
    ).
