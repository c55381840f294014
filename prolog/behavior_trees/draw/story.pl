:- module(bt_draw_story,
          [ print_story/2               % +Shape, +Ticks
          ]).
:- use_module(library(apply), [convlist/3, foldl/4, maplist/3]).
:- use_module(library(assoc), [empty_assoc/1, get_assoc/3, list_to_assoc/2]).
:- use_module(library(lists), [member/2, reverse/2]).
:- use_module(library(pairs), [group_pairs_by_key/2]).
:- use_module(library(record), [(record)/1, op(_, _, record)]).
:- use_module('../trace/shape',
              [ at_or_above/3, is_clean_up/2, node_class/2, node_parent/2, node_source/2,
                node_table/3, scopes_around/3, shape_children/3, shape_node/3
              ]).
:- use_module('../trace/ticks', [event_authors/2, ticks_together/4]).
:- use_module(caption, [abridged_node/3, node_as/3, node_subject/2, solved_term/2]).
:- use_module(notes,
              [ author_text/3, change_text/2, event_note/3, halt_note/5, net_changes/2,
                wall_time_text/2
              ]).
:- use_module(terminal, [in_unicode/1]).
:- use_module(text, [clipped/3, name_text/2, with_variable_names/2]).

/** <module> A trace as a story, which tells only what is new in each tick

A leaf's _outcome_ is its status with its bindings. An action is news unless it had the same outcome
in the tick before and changed nothing. A condition is news when it comes to hold, holds for other
bindings, or ceases to hold. A node may go through several outcomes in a tick, as under for_some/2.
They are no news if it went through the same in the tick before.
*/

% Terms and Outcomes are tables by node: the term of its latest `called` or `returned` event, and
% what was last told of it. Changes are the lines that wait for their leaf's, the latest first.
% Unsolved is the node that was entered last, until it has a solution. Courses has each node's own
% events in this tick, and Previous those in the tick before.
:- record story(shape, terms, outcomes, number, events, changes, unsolved, courses, previous).

%!  print_story(+Shape, +Ticks:list) is det.

print_story(Plain, Ticks) :-
    ticks_together(Plain, Ticks, Unnamed, EventLists),
    with_variable_names(Unnamed, Shape),
    node_table(Shape, none, Terms),
    node_table(Shape, none, Outcomes),
    make_story([shape(Shape), terms(Terms), outcomes(Outcomes), changes([])], Story),
    foldl(wider_number, Ticks, 1, Width),
    in_unicode(maplist(print_news(Story, Width), Ticks, EventLists)).

wider_number(tick(Number, _, _), Width0, Width) :-
    atom_length(Number, Length),
    Width is max(Width0, Length).

print_news(Story, Width, tick(Number, _, _), Events) :-
    note_courses(Number, Events, Story),
    set_number_of_story(Number, Story),
    set_events_of_story(Events, Story),
    event_authors(Events, Pairs),
    net_changes(Pairs, Net),
    phrase(( foldl(news(Story), Net), changes(Story) ), Lines),
    (   memberchk(wall_time(Stamp), Events)
    ->  wall_time_text(Stamp, Time),
        format(string(Margin), "~t~d~*|  ~w", [Number, Width, Time])
    ;   format(string(Margin), "~t~d~*|", [Number, Width])
    ),
    string_length(Margin, Length),
    foldl(print_line(Length), Lines, Margin, _).

note_courses(Number, Events, Story) :-
    story_number(Story, Last),
    (   integer(Last),
        Last =:= Number - 1
    ->  story_courses(Story, Previous)
    ;   empty_assoc(Previous)
    ),
    set_previous_of_story(Previous, Story),
    convlist(node_event, Events, Pairs),
    keysort(Pairs, Sorted),
    group_pairs_by_key(Sorted, Groups),
    list_to_assoc(Groups, Courses),
    set_courses_of_story(Courses, Story).

node_event(Event, Id-Event) :-
    memberchk(Event, [called(Id, _), returned(Id, _), leave(Id, _), halt(Id), raised(Id, _)]).

% A start, a halt or an exception is news even if it comes in every tick.
repeats_itself(Story, Id) :-
    story_changes(Story, []),
    story_courses(Story, Courses),
    story_previous(Story, Previous),
    get_assoc(Id, Courses, Course),
    get_assoc(Id, Previous, Before),
    Course =@= Before,
    \+ ( member(Event, [leave(_, running), halt(_), raised(_, _)]), memberchk(Event, Course) ).

print_line(Length, Line, Margin, "") :-
    format("~w~t~*|  ~w~n", [Margin, Length, Line]).

news(Story, Author-Event) -->
    { Author \== monitor,              % its verdict says the same
      findall(Text, change_text(Event, Text), Texts),
      Texts \== []
    },
    !,
    foldl(change(Author, Story), Texts).
news(Story, _-Event) -->
    event_news(Event, Story),
    !.
news(_, _) -->
    [].

change(Author, Story, Text) -->
    (   { Author = node(_) ; Author = halt(_) }
    ->  { story_changes(Story, Earlier),
          set_changes_of_story([Text|Earlier], Story)
        }
    ;   { story_shape(Story, Shape),
          author_text(Shape, Author, Who)
        },
        line("~w (~w)", [Text, Who])
    ).

changes(Story) -->
    { story_changes(Story, Latest),
      set_changes_of_story([], Story),
      reverse(Latest, Texts)
    },
    foldl(indented, Texts).

indented(Text) -->
    line("    ~w", [Text]).

event_news(enter(Id), Story) -->
    { set_term(Story, Id, none),
      set_unsolved_of_story(Id, Story)
    },
    plan_news(Id, Story).
event_news(called(Id, Term), Story) -->
    { set_term(Story, Id, Term) }.
event_news(returned(Id, Term), Story) -->
    { set_term(Story, Id, Term) },
    (   { seeks_solutions(Story, Id) }
    ->  { set_unsolved_of_story(0, Story) },
        condition_news(Id, success, Story),
        changes(Story)
    ;   []
    ).
event_news(leave(Id, Status), Story) -->
    { story_shape(Story, Shape),
      shape_node(Shape, Id, Node),
      node_class(Node, Class)
    },
    leave_news(Class, Id, Status, Story).
event_news(halted(Id, Cause), Story) -->
    { node(Story, Id, Node),
      node_class(Node, action),
      replace_outcome(Story, Id, none, _),
      story_shape(Story, Shape),
      story_events(Story, Events),
      halt_note(Shape, Events, Node, Cause, Note)
    },
    line_of(Story, Id, "~w", [Note]),
    changes(Story).
event_news(raised(Id, Error), Story) -->
    { story_shape(Story, Shape),
      event_note(Shape, raised(Id, Error), Note)
    },
    (   { subject(Story, Id, Subject) }
    ->  line_of(Story, Id, "~w raises an ~w", [Subject, Note])
    ;   [Note]
    ).
event_news(loop_start, _) -->
    ["the loop starts here"].
event_news(Event, Story) -->
    { Event \= value(_, _),
      story_shape(Story, Shape),
      event_note(Shape, Event, Note)
    },
    [Note].

leave_news(condition, Id, Status, Story) -->
    !,
    condition_news(Id, Status, Story),
    changes(Story).
leave_news(action, Id, Status, Story) -->
    !,
    { story_number(Story, Now),
      term(Story, Id, Term),
      replace_outcome(Story, Id, Now-(Status-Term), Before),
      (   Before = Then-Outcome, Then >= Now - 1, Outcome =@= Status-Term
      ->  Novelty = again
      ;   Novelty = new
      )
    },
    (   { Novelty == again, story_changes(Story, []) }
    ->  []
    ;   { action_verb(Status, Novelty, Verb) },
        sentence(Story, Id, Verb),
        changes(Story)
    ).
leave_news(_, Id, Status, Story) -->
    (   { Status \== running, story_unsolved(Story, Last), Last == Id, seeks_solutions(Story, Id) }
    ->  condition_news(Id, failure, Story)
    ;   []
    ),
    changes(Story).

seeks_solutions(Story, Id) :-
    story_shape(Story, Shape),
    shape_node(Shape, Id, Node),
    node_source(Node, Source),
    solved_term(Source, _).

action_verb(success, _, succeeds).
action_verb(failure, _, fails).
action_verb(running, new, starts).
action_verb(running, again, 'goes on').

condition_news(Id, success, Story) -->
    !,
    { term(Story, Id, Term),
      replace_outcome(Story, Id, holds(Term), Before)
    },
    ( { Before =@= holds(Term) } -> [] ; sentence(Story, Id, holds) ).
condition_news(Id, _, Story) -->
    { replace_outcome(Story, Id, none, Before),
      term(Story, Id, Asked)
    },
    (   { Before = holds(Held) }
    ->  (   { Asked == none ; subsumes_term(Asked, Held) }
        ->  { set_term(Story, Id, Held) },
            sentence(Story, Id, 'no longer holds')
        ;   sentence(Story, Id, 'does not hold')
        )
    ;   []
    ).

% The outcome of a call_tree/1 node is the id of its plan's root.
plan_news(Root, Story) -->
    { story_shape(Story, Shape),
      shape_node(Shape, Root, Node),
      node_parent(Node, Caller),
      shape_node(Shape, Caller, Parent),
      node_source(Parent, call_tree(_)),
      replace_outcome(Story, Caller, Root, Before),
      Before \== Root
    },
    !,
    { findall(Step, plan_step(Shape, Root, Step), Steps),
      atomic_list_concat(Steps, ', ', All),
      clipped(All, 400, Text)
    },
    line_of(Story, Root, "a new plan: ~w", [Text]).
plan_news(_, _) -->
    [].

plan_step(Shape, Id, Step) :-
    shape_children(Shape, Id, Children),
    shape_node(Shape, Id, Node),
    (   ( Children == [] ; node_source(Node, call_tree(_)) )
    ->  node_subject(Node, Step)
    ;   member(Child, Children),
        \+ is_clean_up(Shape, Child),
        plan_step(Shape, Child, Step)
    ).

sentence(Story, Id, Verb) -->
    { subject(Story, Id, Subject),
      story_shape(Story, Shape)
    },
    (   { at_or_above(Shape, Id, Above), is_clean_up(Shape, Above) }
    ->  line_of(Story, Id, "~w ~w (clean-up)", [Subject, Verb])
    ;   line_of(Story, Id, "~w ~w", [Subject, Verb])
    ).

% The members of a team have the same leaves, so a line says in which scopes its node stands.
line_of(Story, Id, _, _) -->
    { repeats_itself(Story, Id) },
    !.
line_of(Story, Id, Format, Arguments) -->
    { story_shape(Story, Shape),
      scopes_around(Shape, Id, Scopes),
      format(string(Text), Format, Arguments),
      foldl(in_scope, Scopes, Text, Line)
    },
    [Line].

in_scope(Name, Text, Line) :-
    name_text(Name, Prefix),
    format(string(Line), "~w: ~w", [Prefix, Text]).

line(Format, Arguments) -->
    { format(string(Line), Format, Arguments) },
    [Line].

subject(Story, Id, Subject) :-
    node(Story, Id, Node),
    abridged_node(Node, 80, Short),
    node_subject(Short, Whole),
    clipped(Whole, 80, Subject).

node(Story, Id, Node) :-
    story_shape(Story, Shape),
    shape_node(Shape, Id, Written),
    term(Story, Id, Term),
    ( Term == none -> Node = Written ; node_as(Written, Term, Node) ).

term(Story, Id, Term) :-
    story_terms(Story, Terms),
    arg(Id, Terms, Term).

set_term(Story, Id, Term) :-
    story_terms(Story, Terms),
    setarg(Id, Terms, Term).

replace_outcome(Story, Id, Outcome, Before) :-
    story_outcomes(Story, Outcomes),
    arg(Id, Outcomes, Before),
    setarg(Id, Outcomes, Outcome).
