' The ribbon's callbacks. What each button does is in actions.py.
Option Explicit
Option Private Module

Private ribbonView As Object

Public Sub CostcastLoaded(ribbon As IRibbonUI)
    Set ribbonView = ribbon
End Sub

Public Sub CostcastPress(control As IRibbonControl)
    Perform "press", control.Tag
End Sub

Public Sub CostcastResume()
    Perform "resume", ""
End Sub

Public Sub CostcastMenu(control As IRibbonControl, ByRef content As Variant)
    content = "<menu xmlns=""http://schemas.microsoft.com/office/2009/07/customui"">" & _
        "<button id=""noPython"" label=""Python cannot be reached. Click Self-test."" enabled=""false""/></menu>"
    On Error Resume Next
    content = AskPython("menu", Array(BuildStamp(), Application, control.Tag))
End Sub

Public Sub CostcastLabel(control As IRibbonControl, ByRef caption As Variant)
    caption = "Python cannot be reached"
    On Error Resume Next
    caption = AskPython("label", Array(BuildStamp(), Application, control.Tag))
End Sub

Public Sub RefreshRibbon()
    If Not ribbonView Is Nothing Then ribbonView.Invalidate
End Sub

Public Sub ResumeSoon()
    Application.OnTime Now + TimeSerial(0, 0, 1), "'" & ThisWorkbook.Name & "'!CostcastResume"
End Sub

Private Sub Perform(ByVal procedure As String, ByVal tag As String)
    On Error GoTo failed
    TryEngineAgain
    If Not ActiveWorkbook Is Nothing Then SettlePin ActiveWorkbook
    AskPython procedure, Array(BuildStamp(), Application, tag)
    RefreshRibbon
    Exit Sub
failed:
    Application.StatusBar = False
    ShowMessage PythonFailure(Err.Description), vbExclamation
End Sub
