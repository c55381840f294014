<?xml version="1.0" encoding="UTF-8"?>
<!-- A courier drives to its goal, plans again twice a second, and frees itself when stuck. -->
<root BTCPP_format="4" main_tree_to_execute="Courier">
  <BehaviorTree ID="Courier">
    <ReactiveSequence>
      <PathIsSafe name="safe"/>
      <RecoveryNode number_of_retries="3">
        <PipelineSequence>
          <RateController hz="2">
            <Plan name="plan" goal="{goal}" route="{route}"/>
          </RateController>
          <Drive name="drive" route="{route}" speed="2"/>
        </PipelineSequence>
        <SubTree ID="GetFree" distance="1"/>
      </RecoveryNode>
    </ReactiveSequence>
  </BehaviorTree>

  <BehaviorTree ID="GetFree">
    <RoundRobin wrap_around="true">
      <Honk name="honk"/>
      <Reverse name="reverse" distance="{distance}"/>
    </RoundRobin>
  </BehaviorTree>

  <TreeNodesModel>
    <Condition ID="PathIsSafe"/>
    <Action ID="Plan">
      <input_port name="goal" type="int">Where to go, in metres.</input_port>
      <output_port name="route"/>
    </Action>
    <Action ID="Drive">
      <input_port name="route"/>
      <input_port name="speed" type="int">Metres a tick.</input_port>
    </Action>
    <Action ID="Honk"/>
    <Action ID="Reverse">
      <input_port name="distance" type="int"/>
    </Action>
  </TreeNodesModel>
</root>
