; ModuleID = 'LLVMDialectModule'
source_filename = "LLVMDialectModule"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgpu9.42-amd-amdhsa"

@global_smem = external local_unnamed_addr addrspace(3) global [0 x i8], align 16

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare !dbg !4 float @llvm.exp2.f32(float) #0

; Function Attrs: norecurse nounwind
define amdgpu_kernel void @paged_decode_kernel(ptr addrspace(1) inreg nofree readonly captures(none) %0, ptr addrspace(1) inreg nofree readonly captures(none) %1, ptr addrspace(1) inreg nofree readonly captures(none) %2, ptr addrspace(1) inreg nofree readonly captures(none) %3, ptr addrspace(1) inreg nofree readonly captures(none) %4, ptr addrspace(1) inreg nofree writeonly captures(none) %5, float inreg %6, i32 inreg %7, ptr addrspace(1) inreg nofree readnone captures(none) %8, ptr addrspace(1) inreg nofree readnone captures(none) %9) local_unnamed_addr #1 !dbg !8 {
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x(), !dbg !17
  %12 = tail call i32 @llvm.amdgcn.readfirstlane.i32(i32 %11), !dbg !17
  %13 = lshr i32 %12, 6, !dbg !17
  %14 = and i32 %13, 1, !dbg !17
  %15 = tail call i32 @llvm.amdgcn.workgroup.id.x(), !dbg !18
  %16 = tail call i32 @llvm.amdgcn.workgroup.id.y(), !dbg !19
  %17 = and i32 %11, 63, !dbg !20
  %18 = shl nuw nsw i32 %14, 6, !dbg !20
  %19 = or disjoint i32 %18, %17, !dbg !20
  %20 = and i32 %11, 7, !dbg !20
  %21 = shl nuw nsw i32 %20, 1, !dbg !20
  %22 = lshr i32 %19, 3, !dbg !20
  %23 = shl i32 %15, 5, !dbg !21
  %24 = shl i32 %16, 4, !dbg !21
  %25 = add i32 %23, %24, !dbg !21
  %26 = or disjoint i32 %21, %25, !dbg !22
  %27 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %0, i16 0, i64 2147483646, i32 159744), !dbg !23
  %28 = shl i32 %26, 1, !dbg !23
  %29 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %27, i32 %28, i32 0, i32 0), !dbg !23
  %30 = bitcast i32 %29 to <2 x half>, !dbg !23
  %31 = fpext <2 x half> %30 to <2 x float>, !dbg !23
  %32 = insertelement <2 x float> poison, float %6, i64 0, !dbg !23
  %33 = shufflevector <2 x float> %32, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !23
  %34 = fmul <2 x float> %33, %31, !dbg !23
  %35 = sext i32 %15 to i64, !dbg !24
  %36 = getelementptr [4 x i8], ptr addrspace(1) %4, i64 %35, !dbg !24
  %37 = load <1 x i32>, ptr addrspace(1) %36, align 4, !dbg !24
  %38 = extractelement <1 x i32> %37, i64 0, !dbg !24
  %39 = sdiv i32 %38, 16, !dbg !25
  %40 = mul i32 %7, %15, !dbg !26
  %41 = icmp sgt i32 %38, 15, !dbg !27
  br i1 %41, label %.lr.ph, label %.._crit_edge_crit_edge, !dbg !27

.._crit_edge_crit_edge:                           ; preds = %10
  %.pre = and i32 %11, 8, !dbg !17
  br label %._crit_edge, !dbg !27

.lr.ph:                                           ; preds = %10
  %42 = or disjoint i32 %21, %24
  %43 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %1, i16 0, i64 2147483646, i32 159744)
  %44 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %2, i16 0, i64 2147483646, i32 159744)
  %45 = shl nuw nsw i32 %17, 2
  %46 = xor i32 %45, 128
  %47 = xor i32 %45, 64
  %48 = shl nuw nsw i32 %14, 2
  %49 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %48
  %50 = shl nuw nsw i32 %11, 2
  %51 = and i32 %50, 4
  %52 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %51
  %53 = shl nuw nsw i32 %20, 4
  %54 = shl nuw nsw i32 %14, 3
  %55 = getelementptr inbounds nuw i8, ptr addrspace(3) @global_smem, i32 %53
  %56 = getelementptr inbounds nuw i8, ptr addrspace(3) %55, i32 %54
  %57 = and i32 %11, 8
  %58 = getelementptr inbounds nuw i8, ptr addrspace(3) %55, i32 %57
  %59 = shl nuw nsw i32 %22, 6
  %60 = shl i32 %42, 1
  %61 = add i32 %59, %60
  br label %62, !dbg !27

62:                                               ; preds = %.lr.ph, %62
  %63 = phi float [ 0.000000e+00, %.lr.ph ], [ %195, %62 ]
  %64 = phi float [ -inf, %.lr.ph ], [ %120, %62 ]
  %65 = phi i32 [ 0, %.lr.ph ], [ %196, %62 ]
  %66 = phi <2 x float> [ zeroinitializer, %.lr.ph ], [ %194, %62 ]
  %67 = add i32 %65, %40, !dbg !28
  %68 = sext i32 %67 to i64, !dbg !29
  %69 = getelementptr [4 x i8], ptr addrspace(1) %3, i64 %68, !dbg !29
  %70 = load <1 x i32>, ptr addrspace(1) %69, align 4, !dbg !29
  %71 = extractelement <1 x i32> %70, i64 0, !dbg !29
  %72 = shl nuw nsw i32 %65, 4, !dbg !30
  %73 = or disjoint i32 %72, %22, !dbg !30
  %74 = icmp slt i32 %73, %38, !dbg !30
  %75 = shl i32 %71, 10, !dbg !31
  %76 = add i32 %75, %61, !dbg !31
  %77 = select i1 %74, i32 %76, i32 -2147483648, !dbg !31
  %78 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %43, i32 %77, i32 0, i32 0), !dbg !31
  %79 = bitcast i32 %78 to <2 x half>, !dbg !31
  %80 = tail call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %44, i32 %77, i32 0, i32 0), !dbg !32
  %81 = bitcast i32 %80 to <2 x half>, !dbg !32
  %82 = fpext <2 x half> %79 to <2 x float>, !dbg !31
  %83 = fmul <2 x float> %34, %82, !dbg !33
  %84 = extractelement <2 x float> %83, i64 0, !dbg !34
  %85 = extractelement <2 x float> %83, i64 1, !dbg !34
  %86 = fadd float %84, %85, !dbg !34
  %87 = bitcast float %86 to i32, !dbg !37
  %88 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %87, i32 321, i32 15, i32 15, i1 true), !dbg !37
  %89 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %88, i32 27, i32 15, i32 15, i1 true), !dbg !37
  %90 = bitcast i32 %89 to float, !dbg !37
  %91 = fadd float %86, %90, !dbg !34
  %92 = bitcast float %91 to i32, !dbg !37
  %93 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %92, i32 78, i32 15, i32 15, i1 true), !dbg !37
  %94 = bitcast i32 %93 to float, !dbg !37
  %95 = fadd float %91, %94, !dbg !34
  %96 = bitcast float %95 to i32, !dbg !37
  %97 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %96, i32 177, i32 15, i32 15, i1 true), !dbg !37
  %98 = bitcast i32 %97 to float, !dbg !37
  %99 = fadd float %95, %98, !dbg !34
  %100 = select i1 %74, float %99, float -inf, !dbg !40
  fence syncscope("workgroup") release, !dbg !41, !mmra !43
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !43
  %101 = bitcast float %100 to i32, !dbg !41
  %102 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %46, i32 %101), !dbg !41
  %103 = bitcast i32 %102 to float, !dbg !41
  %104 = tail call float @llvm.maxnum.f32(float %100, float %103), !dbg !44
  %105 = bitcast float %104 to i32, !dbg !41
  %106 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %105), !dbg !41
  %107 = bitcast i32 %106 to float, !dbg !41
  %108 = tail call float @llvm.maxnum.f32(float %104, float %107), !dbg !44
  %109 = bitcast float %108 to i32, !dbg !41
  %110 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %109, i32 296, i32 15, i32 15, i1 true), !dbg !41
  %111 = bitcast i32 %110 to float, !dbg !41
  %112 = tail call float @llvm.maxnum.f32(float %108, float %111), !dbg !44
  %113 = insertelement <1 x float> poison, float %112, i64 0, !dbg !41
  store <1 x float> %113, ptr addrspace(3) %49, align 4, !dbg !41
  fence syncscope("workgroup") release, !dbg !41, !mmra !43
  tail call void @llvm.amdgcn.s.barrier(), !dbg !41
  fence syncscope("workgroup") acquire, !dbg !41, !mmra !43
  %114 = load <1 x float>, ptr addrspace(3) %52, align 4, !dbg !41
  %115 = extractelement <1 x float> %114, i64 0, !dbg !41
  %116 = bitcast float %115 to i32, !dbg !41
  %117 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %116, i32 177, i32 15, i32 15, i1 true), !dbg !41
  %118 = bitcast i32 %117 to float, !dbg !41
  %119 = tail call float @llvm.maxnum.f32(float %115, float %118), !dbg !44
  %120 = tail call float @llvm.maxnum.f32(float %64, float %119), !dbg !45
  %121 = fsub float %100, %120, !dbg !46
  %122 = fmul float %121, f0x3FB8AA3B, !dbg !47
  %123 = tail call float @llvm.exp2.f32(float %122), !dbg !47
  %124 = fsub float %64, %120, !dbg !48
  %125 = fmul float %124, f0x3FB8AA3B, !dbg !49
  %126 = tail call float @llvm.exp2.f32(float %125), !dbg !49
  fence syncscope("workgroup") release, !dbg !50, !mmra !43
  tail call void @llvm.amdgcn.s.barrier(), !dbg !50
  fence syncscope("workgroup") acquire, !dbg !50, !mmra !43
  %127 = bitcast float %123 to i32, !dbg !50
  %128 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %46, i32 %127), !dbg !50
  %129 = bitcast i32 %128 to float, !dbg !50
  %130 = fadd float %123, %129, !dbg !52
  %131 = bitcast float %130 to i32, !dbg !50
  %132 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %131), !dbg !50
  %133 = bitcast i32 %132 to float, !dbg !50
  %134 = fadd float %130, %133, !dbg !52
  %135 = bitcast float %134 to i32, !dbg !50
  %136 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %135, i32 296, i32 15, i32 15, i1 true), !dbg !50
  %137 = bitcast i32 %136 to float, !dbg !50
  %138 = fadd float %134, %137, !dbg !52
  %139 = insertelement <1 x float> poison, float %138, i64 0, !dbg !50
  store <1 x float> %139, ptr addrspace(3) %49, align 4, !dbg !50
  fence syncscope("workgroup") release, !dbg !50, !mmra !43
  tail call void @llvm.amdgcn.s.barrier(), !dbg !50
  fence syncscope("workgroup") acquire, !dbg !50, !mmra !43
  %140 = load <1 x float>, ptr addrspace(3) %52, align 4, !dbg !50
  %141 = fmul float %63, %126, !dbg !53
  fence syncscope("workgroup") release, !dbg !54, !mmra !43
  tail call void @llvm.amdgcn.s.barrier(), !dbg !54
  fence syncscope("workgroup") acquire, !dbg !54, !mmra !43
  %142 = fpext <2 x half> %81 to <2 x float>, !dbg !32
  %143 = insertelement <2 x float> poison, float %123, i64 0, !dbg !56
  %144 = shufflevector <2 x float> %143, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !56
  %145 = fmul <2 x float> %144, %142, !dbg !56
  %146 = bitcast <2 x float> %145 to <2 x i32>, !dbg !54
  %147 = extractelement <2 x i32> %146, i64 0, !dbg !54
  %148 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %46, i32 %147), !dbg !54
  %149 = extractelement <2 x i32> %146, i64 1, !dbg !54
  %150 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %46, i32 %149), !dbg !54
  %151 = insertelement <2 x i32> poison, i32 %148, i64 0, !dbg !54
  %152 = insertelement <2 x i32> %151, i32 %150, i64 1, !dbg !54
  %153 = bitcast <2 x i32> %152 to <2 x float>, !dbg !54
  %154 = fadd <2 x float> %145, %153, !dbg !57
  %155 = bitcast <2 x float> %154 to <2 x i32>, !dbg !54
  %156 = extractelement <2 x i32> %155, i64 0, !dbg !54
  %157 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %156), !dbg !54
  %158 = extractelement <2 x i32> %155, i64 1, !dbg !54
  %159 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %47, i32 %158), !dbg !54
  %160 = insertelement <2 x i32> poison, i32 %157, i64 0, !dbg !54
  %161 = insertelement <2 x i32> %160, i32 %159, i64 1, !dbg !54
  %162 = bitcast <2 x i32> %161 to <2 x float>, !dbg !54
  %163 = fadd <2 x float> %154, %162, !dbg !57
  %164 = shufflevector <1 x float> %140, <1 x float> poison, <2 x i32> <i32 0, i32 poison>, !dbg !50
  %165 = shufflevector <2 x float> %164, <2 x float> %163, <2 x i32> <i32 0, i32 2>, !dbg !50
  %166 = bitcast <2 x float> %165 to <2 x i32>, !dbg !50
  %167 = extractelement <2 x i32> %166, i64 0, !dbg !50
  %168 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %167, i32 177, i32 15, i32 15, i1 true), !dbg !50
  %169 = extractelement <2 x i32> %166, i64 1, !dbg !54
  %170 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %169, i32 296, i32 15, i32 15, i1 true), !dbg !54
  %bc = bitcast <2 x float> %163 to <2 x i32>, !dbg !54
  %171 = extractelement <2 x i32> %bc, i64 1, !dbg !54
  %172 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %171, i32 296, i32 15, i32 15, i1 true), !dbg !54
  %173 = insertelement <2 x i32> poison, i32 %170, i64 0, !dbg !54
  %174 = insertelement <2 x i32> %173, i32 %172, i64 1, !dbg !54
  %175 = bitcast <2 x i32> %174 to <2 x float>, !dbg !54
  %176 = fadd <2 x float> %163, %175, !dbg !57
  store <2 x float> %176, ptr addrspace(3) %56, align 8, !dbg !54
  fence syncscope("workgroup") release, !dbg !54, !mmra !43
  tail call void @llvm.amdgcn.s.barrier(), !dbg !54
  fence syncscope("workgroup") acquire, !dbg !54, !mmra !43
  %177 = load <2 x float>, ptr addrspace(3) %58, align 8, !dbg !54
  %178 = extractelement <2 x float> %177, i64 1, !dbg !54
  %179 = insertelement <2 x float> poison, float %126, i64 0, !dbg !58
  %180 = shufflevector <2 x float> %179, <2 x float> poison, <2 x i32> zeroinitializer, !dbg !58
  %181 = fmul <2 x float> %66, %180, !dbg !58
  %182 = shufflevector <2 x float> %177, <2 x float> %164, <2 x i32> <i32 0, i32 2>, !dbg !52
  %183 = bitcast <2 x float> %177 to <2 x i32>, !dbg !54
  %184 = extractelement <2 x i32> %183, i64 0, !dbg !54
  %185 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %184, i32 296, i32 15, i32 15, i1 true), !dbg !54
  %186 = insertelement <2 x i32> poison, i32 %185, i64 0, !dbg !50
  %187 = insertelement <2 x i32> %186, i32 %168, i64 1, !dbg !50
  %188 = bitcast <2 x i32> %187 to <2 x float>, !dbg !50
  %189 = fadd <2 x float> %182, %188, !dbg !52
  %190 = extractelement <2 x i32> %183, i64 1, !dbg !54
  %191 = tail call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %190, i32 296, i32 15, i32 15, i1 true), !dbg !54
  %192 = bitcast i32 %191 to float, !dbg !54
  %193 = fadd float %178, %192, !dbg !57
  %194 = fadd <2 x float> %181, %189, !dbg !58
  %195 = fadd float %141, %193, !dbg !53
  %196 = add nuw nsw i32 %65, 1, !dbg !27
  %exitcond.not = icmp eq i32 %196, %39, !dbg !27
  br i1 %exitcond.not, label %._crit_edge, label %62, !dbg !27

._crit_edge:                                      ; preds = %62, %.._crit_edge_crit_edge
  %.pre-phi = phi i32 [ %.pre, %.._crit_edge_crit_edge ], [ %57, %62 ], !dbg !17
  %197 = phi float [ 0.000000e+00, %.._crit_edge_crit_edge ], [ %195, %62 ], !dbg !59
  %198 = phi <2 x float> [ zeroinitializer, %.._crit_edge_crit_edge ], [ %194, %62 ], !dbg !60
  %199 = and i32 %11, 15, !dbg !20
  %200 = or disjoint i32 %25, %199, !dbg !61
  %201 = extractelement <2 x float> %198, i64 0, !dbg !62
  %202 = extractelement <2 x float> %198, i64 1, !dbg !62
  %203 = fdiv float %201, %202, !dbg !62
  %204 = fdiv float %197, %202, !dbg !62
  %205 = fptrunc float %203 to half, !dbg !17
  %206 = fptrunc float %204 to half, !dbg !17
  %207 = icmp eq i32 %.pre-phi, 0, !dbg !17
  %208 = select i1 %207, half %205, half %206, !dbg !17
  %209 = select i1 %207, half %206, half %205, !dbg !17
  %210 = and i32 %11, 48, !dbg !17
  %211 = lshr i32 %11, 1, !dbg !17
  %212 = and i32 %211, 7, !dbg !17
  %213 = and i32 %11, 1, !dbg !17
  %214 = shl nuw nsw i32 %213, 3, !dbg !17
  %215 = or disjoint i32 %212, %214, !dbg !17
  %216 = or disjoint i32 %215, %210, !dbg !17
  %217 = bitcast half %208 to i16, !dbg !17
  %218 = sext i16 %217 to i32, !dbg !17
  %219 = shl nuw nsw i32 %216, 2, !dbg !17
  %220 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %219, i32 %218), !dbg !17
  %221 = bitcast half %209 to i16, !dbg !17
  %222 = sext i16 %221 to i32, !dbg !17
  %223 = xor i32 %219, 32, !dbg !17
  %224 = tail call i32 @llvm.amdgcn.ds.bpermute(i32 %223, i32 %222), !dbg !17
  %225 = icmp eq i32 %213, 0, !dbg !17
  %.v.v = select i1 %225, i32 %220, i32 %224, !dbg !17
  %.v = trunc i32 %.v.v to i16, !dbg !17
  %226 = tail call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %5, i16 0, i64 2147483646, i32 159744), !dbg !17
  %227 = or disjoint i32 %14, %210, !dbg !17
  %228 = icmp eq i32 %227, 0, !dbg !17
  %229 = shl i32 %200, 1, !dbg !17
  %230 = select i1 %228, i32 %229, i32 -2147483648, !dbg !17
  tail call void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16 %.v, ptr addrspace(8) %226, i32 %230, i32 0, i32 0), !dbg !17
  ret void, !dbg !63
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef range(i32 0, 1024) i32 @llvm.amdgcn.workitem.id.x() #2

; Function Attrs: convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.readfirstlane.i32(i32) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) readnone, i16, i64, i32) #0

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) readonly captures(none), i32, i32, i32 immarg) #4

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.ds.bpermute(i32, i32) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write)
declare void @llvm.amdgcn.raw.ptr.buffer.store.i16(i16, ptr addrspace(8) writeonly captures(none), i32, i32, i32 immarg) #6

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn memory(none)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32 immarg, i32 immarg, i32 immarg, i1 immarg) #5

; Function Attrs: convergent mustprogress nocallback nofree nounwind willreturn
declare void @llvm.amdgcn.s.barrier() #7

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maxnum.f32(float, float) #0

attributes #0 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #1 = { norecurse nounwind "amdgpu-agpr-alloc"="0" "amdgpu-cluster-dims"="1,1,1" "amdgpu-flat-work-group-size"="1,128" "amdgpu-no-cluster-id-x" "amdgpu-no-cluster-id-y" "amdgpu-no-cluster-id-z" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-flat-scratch-init" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workgroup-id-z" "amdgpu-no-workitem-id-x" "amdgpu-no-workitem-id-y" "amdgpu-no-workitem-id-z" "amdgpu-no-wwm" "denormal-fp-math-f32"="ieee" "uniform-work-group-size" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind speculatable willreturn memory(none) }
attributes #3 = { convergent mustprogress nocallback nocreateundeforpoison nofree nounwind willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #5 = { convergent mustprogress nocallback nofree nounwind willreturn memory(none) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: write) }
attributes #7 = { convergent mustprogress nocallback nofree nounwind willreturn }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "paged_decode_floor_pages.py", directory: "../triton/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 1, !"amdhsa_code_object_version", i32 500}
!4 = !DISubprogram(name: "llvm.exp2.f32", linkageName: "llvm.exp2.f32", scope: !1, file: !1, line: 28, type: !5, scopeLine: 28, spFlags: DISPFlagOptimized)
!5 = !DISubroutineType(cc: DW_CC_normal, types: !6)
!6 = !{!7, !7}
!7 = !DIBasicType(name: "float", size: 32, encoding: DW_ATE_float)
!8 = distinct !DISubprogram(name: "paged_decode_kernel", linkageName: "paged_decode_kernel", scope: !1, file: !1, line: 6, type: !9, scopeLine: 6, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!9 = !DISubroutineType(cc: DW_CC_normal, types: !10)
!10 = !{null, !11, !11, !11, !13, !13, !11, !7, !14, !15, !15}
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !12, size: 64, dwarfAddressSpace: 1)
!12 = !DIBasicType(name: "half", size: 16, encoding: DW_ATE_float)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !14, size: 64, dwarfAddressSpace: 1)
!14 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!15 = !DIDerivedType(tag: DW_TAG_pointer_type, name: "pointer", baseType: !16, size: 64, dwarfAddressSpace: 1)
!16 = !DIBasicType(name: "unknown_type", encoding: DW_ATE_signed)
!17 = !DILocation(line: 33, column: 5, scope: !8)
!18 = !DILocation(line: 9, column: 11, scope: !8)
!19 = !DILocation(line: 10, column: 12, scope: !8)
!20 = !DILocation(line: 11, column: 9, scope: !8)
!21 = !DILocation(line: 13, column: 21, scope: !8)
!22 = !DILocation(line: 13, column: 17, scope: !8)
!23 = !DILocation(line: 13, column: 9, scope: !8)
!24 = !DILocation(line: 14, column: 15, scope: !8)
!25 = !DILocation(line: 19, column: 15, scope: !8)
!26 = !DILocation(line: 21, column: 32, scope: !8)
!27 = !DILocation(line: 20, column: 5, scope: !8)
!28 = !DILocation(line: 21, column: 24, scope: !8)
!29 = !DILocation(line: 21, column: 16, scope: !8)
!30 = !DILocation(line: 22, column: 18, scope: !8)
!31 = !DILocation(line: 24, column: 13, scope: !8)
!32 = !DILocation(line: 25, column: 13, scope: !8)
!33 = !DILocation(line: 26, column: 37, scope: !8)
!34 = !DILocation(line: 287, column: 12, scope: !35, inlinedAt: !37)
!35 = distinct !DILexicalBlockFile(scope: !8, file: !36, discriminator: 0)
!36 = !DIFile(filename: "standard.py", directory: "triton/language")
!37 = !DILocation(line: 314, column: 12, scope: !35, inlinedAt: !38)
!38 = !DILocation(line: 26, column: 30, scope: !39)
!39 = distinct !DILexicalBlockFile(scope: !8, file: !1, discriminator: 0)
!40 = !DILocation(line: 26, column: 13, scope: !8)
!41 = !DILocation(line: 216, column: 16, scope: !35, inlinedAt: !42)
!42 = !DILocation(line: 27, column: 37, scope: !39)
!43 = !{!"amdgpu-synchronize-as", !"local"}
!44 = !DILocation(line: 196, column: 12, scope: !35, inlinedAt: !41)
!45 = !DILocation(line: 27, column: 20, scope: !8)
!46 = !DILocation(line: 28, column: 20, scope: !8)
!47 = !DILocation(line: 28, column: 13, scope: !8)
!48 = !DILocation(line: 29, column: 25, scope: !8)
!49 = !DILocation(line: 29, column: 18, scope: !8)
!50 = !DILocation(line: 314, column: 12, scope: !35, inlinedAt: !51)
!51 = !DILocation(line: 30, column: 32, scope: !39)
!52 = !DILocation(line: 287, column: 12, scope: !35, inlinedAt: !50)
!53 = !DILocation(line: 31, column: 15, scope: !8)
!54 = !DILocation(line: 314, column: 12, scope: !35, inlinedAt: !55)
!55 = !DILocation(line: 31, column: 30, scope: !39)
!56 = !DILocation(line: 31, column: 37, scope: !8)
!57 = !DILocation(line: 287, column: 12, scope: !35, inlinedAt: !54)
!58 = !DILocation(line: 30, column: 16, scope: !8)
!59 = !DILocation(line: 18, column: 11, scope: !8)
!60 = !DILocation(line: 17, column: 5, scope: !8)
!61 = !DILocation(line: 33, column: 14, scope: !8)
!62 = !DILocation(line: 33, column: 48, scope: !8)
!63 = !DILocation(line: 6, column: 1, scope: !8)
