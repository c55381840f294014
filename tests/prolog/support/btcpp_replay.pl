:- module(btcpp_replay,
          [ with_files/3,               % +Files, -Directory, :Goal
            load_text/3,                % +XML, -Tree, +Options
            load_nodes/2,               % +Nodes, -Tree
            load_nodes/3,               % +Nodes, -Tree, +Options
            load_format_3/3,            % +Nodes, +Sections, -Tree
            warnings/2,                 % :Goal, -Problems
            play/5,                     % +Tree, +Scripts, +Changes, :Change, -Ticks
            play_from/5,                % +Snapshot, +Done, +Case, -Expected, -Ticks
            play/4,                     % +Tree, +Scripts, +Count, -Ticks
            replays/1,                  % +Case
            read_cases/2,               % +File, -Cases
            saved_text/2,               % +Tree, -XML
            survives_saving/2,          % :Load, -Tree
            recorded_cases/1,           % -File
            corpus_files/2              % +Pattern, -Files
          ]).
:- use_module(library(aggregate), [aggregate_all/3]).
:- use_module(library(apply), [maplist/3, maplist/4, partition/4]).
:- use_module(library(filesex),
              [delete_directory_and_contents/1, directory_file_path/3, make_directory_path/1]).
:- use_module(library(lists), [append/3, member/2, nth1/3]).
:- use_module(library(readutil), [read_file_to_string/3, read_file_to_terms/3]).
:- use_module('../../../prolog/behavior_trees').
:- use_module('../../../prolog/behavior_trees/btcpp').

/** <module> Load XML from text, and tick it with scripted leaves

A case is case(Id, XML, Scripts, Ticks), as recorded from BehaviorTree.CPP. Scripts holds
Leaf-Letters: the leaf cycles through its letters s, f and r, one for each call. A tick is
Events-Status, with the calls and halts in order. Ticks are an eighth of a second apart.
*/

:- meta_predicate with_files(+, -, 0), survives_saving(0, -), warnings(0, -),
                  play(+, +, +, 2, -).
:- dynamic script/3, event/1, now/1.
:- thread_local listening/0, warned/1.

%!  with_files(+Files, -Directory, :Goal) is semidet.
%
%   Runs Goal while Directory holds Files, each Name-Text or Name-Text-OpenOptions.

with_files(Files, Directory, Goal) :-
    tmp_file(btcpp, Directory),
    setup_call_cleanup(make_directory(Directory),
                       ( forall(member(File, Files), create(Directory, File)), once(Goal) ),
                       delete_directory_and_contents(Directory)).

create(Directory, Name-Text-Options) :-
    !,
    directory_file_path(Directory, Name, Path),
    file_directory_name(Path, Parent),
    make_directory_path(Parent),
    setup_call_cleanup(open(Path, write, Out, Options), write(Out, Text), close(Out)).
create(Directory, Name-Text) :-
    create(Directory, Name-Text-[encoding(utf8)]).

%!  warnings(:Goal, -Problems) is semidet.
%
%   Problems are those that the loader warns of during Goal. Their messages are made, not printed.

warnings(Goal, Problems) :-
    setup_call_cleanup(asserta(listening, Reference), once(Goal), erase(Reference)),
    findall(Problem, warned(Problem), Problems),
    (   listening
    ->  true
    ;   retractall(warned(_))
    ).

:- multifile user:message_hook/3.

user:message_hook(btcpp(Problem, _), warning, [url(_:_)|_]) :-
    listening,
    assertz(warned(Problem)).
user:message_hook(btcpp_fixed_keys(Keys), warning, [_|_]) :-
    listening,
    assertz(warned(fixed_keys(Keys))).

%!  load_text(+XML, -Tree, +Options) is det.
%
%   Prints no warning.

load_text(XML, Tree, Options) :-
    with_files(['tree.xml'-XML], Directory,
               ( directory_file_path(Directory, 'tree.xml', File),
                 warnings(load_btcpp(File, Tree, Options), _)
               )).

%!  load_nodes(+Nodes, -Tree) is det.
%!  load_nodes(+Nodes, -Tree, +Options) is det.
%
%   Loads the XML Nodes, which starts on line 1, as the only tree of a document.

load_nodes(Nodes, Tree) :-
    load_nodes(Nodes, Tree, []).

load_nodes(Nodes, Tree, Options) :-
    format(string(XML), '<root BTCPP_format="4"><BehaviorTree ID="T">~w</BehaviorTree></root>',
           [Nodes]),
    load_text(XML, Tree, Options).

%!  load_format_3(+Nodes, +Sections, -Tree) is det.
%
%   The same in format 3, with further Sections after the tree.

load_format_3(Nodes, Sections, Tree) :-
    format(string(XML), '<root main_tree_to_execute="T"><BehaviorTree ID="T">~w</BehaviorTree>~w\c
                         </root>', [Nodes, Sections]),
    load_text(XML, Tree, []).

%!  saved_text(+Tree, -XML) is det.

saved_text(Tree, XML) :-
    with_files([], Directory,
               ( directory_file_path(Directory, 'saved.xml', File),
                 save_btcpp(Tree, File),
                 read_file_to_string(File, XML, [encoding(utf8)])
               )).

%!  survives_saving(:Load, -Tree) is semidet.
%
%   Load defines Tree, which is the same after it has been saved and loaded again.

survives_saving(Load, Tree) :-
    call(Load),
    current_tree(Tree, Root),
    saved_text(Tree, XML),
    load_text(XML, Tree, []),
    current_tree(Tree, Again),
    Again == Root.

%!  recorded_cases(-File) is det.

recorded_cases(File) :-
    module_property(btcpp_replay, file(Here)),
    absolute_file_name('../fixtures/btcpp_recorded.txt', File, [relative_to(Here)]).

%!  corpus_files(+Pattern, -Files) is semidet.
%
%   Files match Pattern in the folder `BT_CORPUS`. Fails if there are none.

corpus_files(Pattern, Files) :-
    getenv('BT_CORPUS', Corpus),
    directory_file_path(Corpus, Pattern, Path),
    expand_file_name(Path, Files),
    Files = [First|_],
    exists_file(First).

%!  read_cases(+File, -Cases) is det.

read_cases(File, Cases) :-
    read_file_to_terms(File, Cases, [encoding(utf8)]).

%!  replays(+Case) is semidet.
%
%   The tree of Case ticks as recorded. The timer of a Timeout halts its child between two ticks
%   there, so under one only the order of the calls is compared, and which halts each tick has.

replays(case(_, XML, Scripts, Expected)) :-
    load_text(XML, Tree, []),
    length(Expected, Count),
    play(Tree, Scripts, Count, Ticks),
    (   sub_atom(XML, _, _, _, '<Timeout')
    ->  maplist(halts_apart, Ticks, Same),
        maplist(halts_apart, Expected, Same)
    ;   Ticks == Expected
    ).

halts_apart(Events-Status, Calls-Halts-Status) :-
    partition(atom, Events, Calls, Unsorted),
    msort(Unsorted, Halts).

%!  play(+Tree, +Scripts, +Count, -Ticks) is det.
%!  play(+Tree, +Scripts, +Changes, :Change, -Ticks) is det.
%
%   Ticks are the first Count ticks of a new agent of Tree, or one for each of Changes, which
%   call(Change, Agent, Item) makes before the tick.

play(Tree, Scripts, Count, Ticks) :-
    length(Changes, Count),
    play(Tree, Scripts, Changes, =, Ticks).

play(Tree, Scripts, Changes, Change, Ticks) :-
    retractall(script(_, _, _)),
    forall(member(Leaf-Letters, Scripts), assertz(script(Leaf, Letters, 0))),
    findall(Number, nth1(Number, Changes, _), Numbers),
    setup_call_cleanup(new_agent(Tree, Agent, [clock(now)]),
                       maplist(changed_tick(Agent, Change), Changes, Numbers, Ticks),
                       free_agent(Agent)).

changed_tick(Agent, Change, Item, Number, Tick) :-
    call(Change, Agent, Item),
    one_tick(Agent, Number, Tick).

%!  play_from(+Snapshot, +Done, +Case, -Expected, -Ticks) is det.
%
%   Snapshot was made after Done ticks of Case. Ticks are those that an agent restored from it
%   makes, and Expected those that Case has left.

play_from(Snapshot, Done, case(_, XML, Scripts, All), Expected, Ticks) :-
    load_text(XML, _, []),
    length(Past, Done),
    append(Past, Expected, All),
    retractall(script(_, _, _)),
    forall(member(Leaf-Letters, Scripts),
           ( aggregate_all(count, (member(Events-_, Past), member(Leaf, Events)), Calls),
             atom_length(Letters, Length),
             Position is Calls mod Length,
             assertz(script(Leaf, Letters, Position))
           )),
    set_clock(Done),
    length(All, Last),
    findall(Number, (between(1, Last, Number), Number > Done), Numbers),
    setup_call_cleanup(restore_agent(Snapshot, Agent, [clock(now)]),
                       maplist(one_tick(Agent), Numbers, Ticks),
                       free_agent(Agent)).

set_clock(Number) :-
    Seconds is (Number - 1) / 8.0,
    retractall(now(_)),
    assertz(now(Seconds)).

one_tick(Agent, Number, Events-Status) :-
    set_clock(Number),
    retractall(event(_)),
    tick(Agent, Status),
    findall(Event, event(Event), Events).

scripted(Term, Status) :-
    functor(Term, Leaf, _),
    retract(script(Leaf, Letters, Position)),
    sub_atom(Letters, Position, 1, Left, Letter),
    (   Left == 0
    ->  Next = 0
    ;   Next is Position + 1
    ),
    assertz(script(Leaf, Letters, Next)),
    assertz(event(Leaf)),
    memberchk(Letter-Status, [s-success, f-failure, r-running]).

:- multifile behavior_trees:user_action/2, behavior_trees:user_condition/1,
             behavior_trees:user_halt/1.

behavior_trees:user_action(Action, Status) :-
    scripted(Action, Status).
behavior_trees:user_condition(Condition) :-
    scripted(Condition, Status),
    Status == success.
behavior_trees:user_halt(Action) :-
    functor(Action, Leaf, _),
    script(Leaf, _, _),
    assertz(event(halt(Leaf))).
