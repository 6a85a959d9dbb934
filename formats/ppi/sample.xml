<corpus source="sample">
  <document id="d0">
    <sentence id="d0.s0" text="KorA binds MelB. It ignores TavC.">
      <entity id="d0.s0.e0" charOffset="0-4" text="KorA" type="protein"/>
      <entity id="d0.s0.e1" charOffset="11-15" text="MelB" type="protein"/>
      <entity id="d0.s0.e2" charOffset="28-32" text="TavC" type="protein"/>
      <interaction id="d0.s0.i0" e1="d0.s0.e0" e2="d0.s0.e1" type="PPI"/>
    </sentence>
  </document>
</corpus>
